DROP INDEX `asks_newest`;--> statement-breakpoint
DROP INDEX `asks_by_status`;--> statement-breakpoint
DROP INDEX `asks_by_agent`;--> statement-breakpoint
CREATE INDEX `asks_by_status_and_agent` ON `asks` (`status`,`agent_id`,`created_at`,`id`);--> statement-breakpoint
DROP INDEX `events_by_type`;--> statement-breakpoint
DROP INDEX `events_by_agent`;--> statement-breakpoint
DROP INDEX `events_by_actor`;--> statement-breakpoint
CREATE INDEX `events_by_type_and_agent` ON `events` (`type`,(case when agent_id is null then '' else agent_id end),(actor_id is agent_id),`id`);--> statement-breakpoint
CREATE INDEX `events_by_actor` ON `events` (`actor_id`,`id`) WHERE actor_id is not null and actor_id is not agent_id;