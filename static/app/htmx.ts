import htmx from "htmx.org";

// Whether a disclosure is open is the reader's choice, which no update undoes.
htmx.config.morphIgnore?.push("open");

export { htmx };
