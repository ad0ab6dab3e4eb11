ALTER TABLE `start_keys` ADD `created_at` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
CREATE INDEX `start_keys_oldest` ON `start_keys` (`created_at`);--> statement-breakpoint
UPDATE `start_keys` SET `created_at` = unixepoch() * 1000;--> statement-breakpoint
DROP TRIGGER `events_never_change`;--> statement-breakpoint
CREATE TRIGGER `events_never_change` BEFORE UPDATE ON `events` WHEN NOT (OLD.`type` = 'task.comment' AND NEW.`event` = json_set(OLD.`event`, '$.data.text', '[redacted]') AND (NEW.`id`, NEW.`type`, NEW.`actor_id`, NEW.`subject`, NEW.`agent_id`, NEW.`task`) IS (OLD.`id`, OLD.`type`, OLD.`actor_id`, OLD.`subject`, OLD.`agent_id`, OLD.`task`)) BEGIN SELECT RAISE(ABORT, 'The audit log is append-only.'); END;
