CREATE TABLE `asks` (
	`position` integer PRIMARY KEY NOT NULL,
	`id` text NOT NULL,
	`agent_id` text NOT NULL,
	`pending` integer NOT NULL,
	`record` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `asks_id_unique` ON `asks` (`id`);--> statement-breakpoint
CREATE INDEX `asks_pending` ON `asks` (`pending`) WHERE pending = 1;--> statement-breakpoint
CREATE TABLE `claims` (
	`session_id` text PRIMARY KEY NOT NULL,
	`ticket` text NOT NULL,
	`resume` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `events` (
	`seq` integer PRIMARY KEY NOT NULL,
	`key` text,
	`event` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `events_by_key` ON `events` (`key`) WHERE key is not null;--> statement-breakpoint
CREATE INDEX `events_said` ON `events` (`seq`) WHERE key is not null;--> statement-breakpoint
CREATE TABLE `outbox` (
	`id` integer PRIMARY KEY NOT NULL,
	`destination` text NOT NULL,
	`message` text NOT NULL,
	`weight` integer NOT NULL,
	`due_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `runs` (
	`session_id` text PRIMARY KEY NOT NULL,
	`agent_id` text NOT NULL,
	`agent_name` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `task` (
	`id` integer PRIMARY KEY NOT NULL,
	`state` text NOT NULL
);
