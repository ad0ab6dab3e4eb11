import m0 from "./0000_initial.sql";
import m1 from "./0001_sockets.sql";

export const migrations = [m0, m1];
