CREATE TABLE `attempts` (
	`seq` integer PRIMARY KEY NOT NULL,
	`parcel_id` text NOT NULL,
	`type` text NOT NULL,
	`at` integer NOT NULL,
	`ms` integer NOT NULL,
	`status` integer,
	`error` text
);
--> statement-breakpoint
CREATE TABLE `memos` (
	`key` text PRIMARY KEY NOT NULL,
	`ask_id` text,
	`expires_at` integer NOT NULL,
	`value` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `memos_by_ask` ON `memos` (`ask_id`);--> statement-breakpoint
CREATE TABLE `parcels` (
	`seq` integer PRIMARY KEY NOT NULL,
	`id` text NOT NULL,
	`subject` text NOT NULL,
	`due_at` integer,
	`failing_since` integer,
	`touched_at` integer NOT NULL,
	`mail` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `parcels_id_unique` ON `parcels` (`id`);--> statement-breakpoint
CREATE INDEX `parcels_due` ON `parcels` (`due_at`);--> statement-breakpoint
CREATE INDEX `parcels_by_subject` ON `parcels` (`subject`);