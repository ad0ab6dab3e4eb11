CREATE TABLE `standing_approvals` (
	`id` text PRIMARY KEY NOT NULL,
	`agent_id` text NOT NULL,
	`member_id` text NOT NULL,
	`ask_id` text NOT NULL,
	`session_id` text,
	`coverage` text NOT NULL,
	`uses` integer NOT NULL,
	`created_at` integer NOT NULL,
	`expires_at` integer,
	`revoked_at` integer
);
--> statement-breakpoint
CREATE INDEX `standing_approvals_by_agent` ON `standing_approvals` (`agent_id`,`session_id`,`expires_at`) WHERE revoked_at is null;--> statement-breakpoint
CREATE INDEX `standing_approvals_newest` ON `standing_approvals` (`revoked_at`,`created_at`,`id`);