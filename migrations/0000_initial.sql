CREATE TABLE `agents` (
	`id` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`operator_id` text NOT NULL,
	`may_answer_children` integer NOT NULL,
	`review` text NOT NULL,
	`questions_enabled` integer NOT NULL,
	`default_expires_in` integer,
	`tool_policy` text NOT NULL,
	`created_at` integer NOT NULL,
	`revoked_at` integer
);
--> statement-breakpoint
CREATE INDEX `agents_by_operator` ON `agents` (`operator_id`);--> statement-breakpoint
CREATE INDEX `agents_by_review` ON `agents` (`review`);--> statement-breakpoint
CREATE INDEX `agents_active` ON `agents` (`revoked_at`,`created_at`,`id`);--> statement-breakpoint
CREATE TABLE `credentials` (
	`id` text PRIMARY KEY NOT NULL,
	`hash` text NOT NULL,
	`kind` text NOT NULL,
	`owner_id` text NOT NULL,
	`scope` text,
	`label` text,
	`session_id` text,
	`created_at` integer NOT NULL,
	`expires_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `credentials_hash_unique` ON `credentials` (`hash`);--> statement-breakpoint
CREATE INDEX `credentials_by_owner` ON `credentials` (`owner_id`,`created_at`,`id`);--> statement-breakpoint
CREATE TABLE `members` (
	`id` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`role` text NOT NULL,
	`created_at` integer NOT NULL,
	`removed_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `members_one_owner` ON `members` (`role`) WHERE role = 'owner';--> statement-breakpoint
CREATE INDEX `members_present` ON `members` (`removed_at`,`created_at`,`id`);--> statement-breakpoint
CREATE TABLE `responders` (
	`agent_id` text NOT NULL,
	`member_id` text NOT NULL,
	PRIMARY KEY(`agent_id`, `member_id`)
);
--> statement-breakpoint
CREATE INDEX `responders_by_member` ON `responders` (`member_id`);--> statement-breakpoint
CREATE TABLE `settings` (
	`area` text NOT NULL,
	`key` text NOT NULL,
	`value` text NOT NULL,
	PRIMARY KEY(`area`, `key`)
);
--> statement-breakpoint
CREATE TABLE `sign_in_links` (
	`hash` text PRIMARY KEY NOT NULL,
	`member_id` text NOT NULL,
	`expires_at` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `sign_in_links_by_member` ON `sign_in_links` (`member_id`);--> statement-breakpoint
CREATE TABLE `start_keys` (
	`hash` text PRIMARY KEY NOT NULL,
	`session_id` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `destinations` (
	`id` text PRIMARY KEY NOT NULL,
	`channel` text NOT NULL,
	`member_id` text NOT NULL,
	`agent_id` text,
	`types` text,
	`address` text NOT NULL,
	`config` text NOT NULL,
	`origin` text NOT NULL,
	`created_at` integer NOT NULL,
	`disabled_at` integer
);
--> statement-breakpoint
CREATE INDEX `destinations_active` ON `destinations` (`disabled_at`);--> statement-breakpoint
CREATE INDEX `destinations_by_member` ON `destinations` (`member_id`,`channel`);--> statement-breakpoint
CREATE INDEX `destinations_by_address` ON `destinations` (`channel`,`address`);--> statement-breakpoint
CREATE TABLE `asks` (
	`id` text PRIMARY KEY NOT NULL,
	`version` integer NOT NULL,
	`agent_id` text NOT NULL,
	`session_id` text NOT NULL,
	`task` text,
	`kind` text NOT NULL,
	`status` text NOT NULL,
	`withheld` integer NOT NULL,
	`created_at` integer NOT NULL,
	`expires_at` integer,
	`settled_at` integer,
	`urgency` integer NOT NULL,
	`size` integer NOT NULL,
	`record` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `asks_newest` ON `asks` (`created_at`,`id`);--> statement-breakpoint
CREATE INDEX `asks_by_status` ON `asks` (`status`,`created_at`,`id`);--> statement-breakpoint
CREATE INDEX `asks_by_agent` ON `asks` (`agent_id`,`created_at`,`id`);--> statement-breakpoint
CREATE INDEX `asks_by_session` ON `asks` (`session_id`,`created_at`,`id`);--> statement-breakpoint
CREATE INDEX `asks_by_task` ON `asks` (`task`,`created_at`,`id`) WHERE task is not null;--> statement-breakpoint
CREATE INDEX `asks_settled` ON `asks` (`settled_at`) WHERE settled_at is not null;--> statement-breakpoint
CREATE TABLE `events` (
	`id` text PRIMARY KEY NOT NULL,
	`type` text NOT NULL,
	`actor_id` text,
	`subject` text NOT NULL,
	`agent_id` text,
	`task` text,
	`event` text NOT NULL
) WITHOUT ROWID;
--> statement-breakpoint
CREATE INDEX `events_by_type` ON `events` (`type`,`id`);--> statement-breakpoint
CREATE INDEX `events_by_subject` ON `events` (`subject`,`id`);--> statement-breakpoint
CREATE INDEX `events_by_actor` ON `events` (`actor_id`,`id`) WHERE actor_id is not null;--> statement-breakpoint
CREATE INDEX `events_by_agent` ON `events` (`agent_id`,`id`) WHERE agent_id is not null;--> statement-breakpoint
CREATE INDEX `events_by_task` ON `events` (`task`,`id`) WHERE task is not null;--> statement-breakpoint
CREATE TABLE `sessions` (
	`id` text PRIMARY KEY NOT NULL,
	`version` integer NOT NULL,
	`agent_id` text NOT NULL,
	`task` text,
	`created_at` integer NOT NULL,
	`ended_at` integer,
	`record` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `sessions_newest` ON `sessions` (`created_at`,`id`);--> statement-breakpoint
CREATE INDEX `sessions_by_agent` ON `sessions` (`agent_id`,`created_at`,`id`);--> statement-breakpoint
CREATE INDEX `sessions_by_task` ON `sessions` (`task`,`created_at`,`id`) WHERE task is not null;--> statement-breakpoint
CREATE INDEX `sessions_erasable` ON `sessions` (`ended_at`) WHERE ended_at is not null and task is null;--> statement-breakpoint
CREATE TABLE `tasks` (
	`id` text PRIMARY KEY NOT NULL,
	`version` integer NOT NULL,
	`status` text NOT NULL,
	`resumable` integer NOT NULL,
	`created_at` integer NOT NULL,
	`size` integer NOT NULL,
	`record` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `tasks_newest` ON `tasks` (`created_at`,`id`);--> statement-breakpoint
CREATE INDEX `tasks_by_status` ON `tasks` (`status`,`created_at`,`id`);--> statement-breakpoint
CREATE INDEX `tasks_resumable` ON `tasks` (`resumable`,`created_at`) WHERE resumable = 1;--> statement-breakpoint
CREATE TRIGGER `events_never_change` BEFORE UPDATE ON `events` BEGIN SELECT RAISE(ABORT, 'The audit log is append-only.'); END;
--> statement-breakpoint
CREATE TRIGGER `events_never_go` BEFORE DELETE ON `events` BEGIN SELECT RAISE(ABORT, 'The audit log is append-only.'); END;
