from .resources import Problem


class HoldpointError(Exception):
    """`code` is the server's, or `not_configured`, `unreachable`, `bad_webhook` or `bad_proof`."""

    def __init__(self, code: str, message: str, problem: Problem | None = None) -> None:
        # All three, so that it survives the pickling with which task queues pass errors on.
        super().__init__(code, message, problem)
        self.code = code
        self.message = message
        self.problem = problem
        self.status = problem.get("status") if problem else None

    def __str__(self) -> str:
        return self.message
