import m0 from "./0000_initial.sql";

export const migrations = [m0];
