CREATE TABLE `asks` (
	`id` text PRIMARY KEY NOT NULL,
	`delivery` text,
	`state` text NOT NULL
) WITHOUT ROWID;
--> statement-breakpoint
CREATE TABLE `events` (
	`seq` integer PRIMARY KEY NOT NULL,
	`key` text,
	`event` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `events_by_key` ON `events` (`key`) WHERE key is not null;--> statement-breakpoint
CREATE TABLE `outbox` (
	`id` integer PRIMARY KEY NOT NULL,
	`destination` text NOT NULL,
	`message` text NOT NULL,
	`weight` integer NOT NULL,
	`due_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `session` (
	`id` integer PRIMARY KEY NOT NULL,
	`state` text NOT NULL
);
