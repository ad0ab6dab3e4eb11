CREATE TABLE `handled_updates` (
	`id` text PRIMARY KEY NOT NULL,
	`at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `handled_updates_by_age` ON `handled_updates` (`at`);--> statement-breakpoint
CREATE TABLE `pairing_codes` (
	`hash` text PRIMARY KEY NOT NULL,
	`member_id` text NOT NULL,
	`origin` text NOT NULL,
	`expires_at` integer NOT NULL,
	`spent_by` text
);
