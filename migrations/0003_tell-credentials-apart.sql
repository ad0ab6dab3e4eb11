ALTER TABLE `credentials` ADD `last_chars` text;--> statement-breakpoint
ALTER TABLE `credentials` ADD `last_used_at` integer;--> statement-breakpoint
ALTER TABLE `sign_in_links` ADD `created_at` integer;--> statement-breakpoint
CREATE INDEX `sign_in_links_open` ON `sign_in_links` (`expires_at`);--> statement-breakpoint
CREATE INDEX `agents_newest` ON `agents` (`created_at`,`id`);--> statement-breakpoint
CREATE INDEX `members_newest` ON `members` (`created_at`,`id`);