CREATE TABLE `group_members` (
	`group_id` text NOT NULL,
	`member_id` text NOT NULL,
	PRIMARY KEY(`group_id`, `member_id`)
);
--> statement-breakpoint
CREATE INDEX `group_members_by_member` ON `group_members` (`member_id`);--> statement-breakpoint
CREATE TABLE `groups` (
	`id` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`handle` text NOT NULL,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `groups_handle_unique` ON `groups` (`handle`);--> statement-breakpoint
CREATE INDEX `groups_newest` ON `groups` (`created_at`,`id`);--> statement-breakpoint
ALTER TABLE `agents` ADD `route_groups` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE `asks` ADD `route` text;