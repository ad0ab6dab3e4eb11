CREATE TABLE `lags` (
	`source` text NOT NULL,
	`destination` text NOT NULL,
	`since` text NOT NULL,
	`error` text NOT NULL,
	`reported_at` integer NOT NULL,
	PRIMARY KEY(`source`, `destination`)
);
--> statement-breakpoint
CREATE TABLE `notes` (
	`agent_id` text PRIMARY KEY NOT NULL,
	`ask_id` text NOT NULL,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `outbox` (
	`id` integer PRIMARY KEY NOT NULL,
	`destination` text NOT NULL,
	`message` text NOT NULL,
	`weight` integer NOT NULL,
	`due_at` integer NOT NULL
);
