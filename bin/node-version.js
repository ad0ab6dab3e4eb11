const [major, minor] = process.versions.node.split(".").map(Number);

export const isNewEnough = major > 22 || (major === 22 && minor >= 19);
