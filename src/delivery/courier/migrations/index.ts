import m0 from "./0000_couriers.sql";

export const migrations = [m0];
