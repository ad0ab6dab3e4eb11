ALTER TABLE `asks` ADD `guest` text;--> statement-breakpoint
CREATE INDEX `asks_by_guest` ON `asks` (`guest`,`agent_id`,`created_at`,`id`) WHERE guest is not null;