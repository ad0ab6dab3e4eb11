ALTER TABLE `destinations` ADD `failing_since` integer;--> statement-breakpoint
ALTER TABLE `destinations` ADD `last_error` text;