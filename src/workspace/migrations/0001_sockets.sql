CREATE TABLE `sockets` (
	`agent_id` text NOT NULL,
	`key_id` text NOT NULL,
	`session_id` text NOT NULL,
	PRIMARY KEY(`agent_id`, `key_id`, `session_id`)
);
