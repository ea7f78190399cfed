from dataclasses import dataclass, field


@dataclass(frozen=True)
class Slots:
    """The tasks whose handlers have not returned, cancelled ones included."""

    capacity: int
    taken: set[str] = field(default_factory=set)
    cancelled: set[str] = field(default_factory=set)
    stuck: set[str] = field(default_factory=set)

    def admits(self, task_id: str) -> bool:
        """Whether a slot is free, and no earlier handler of the task still runs."""
        return len(self.taken) < self.capacity and task_id not in self.taken

    def looks_full(self, known_stuck: int) -> bool:
        """Whether a server that knows of this many stuck handlers sees no free slot either."""
        return len(self.taken) - len(self.cancelled) + min(known_stuck, len(self.stuck)) >= self.capacity

    def free(self, task_id: str) -> None:
        for tasks in (self.taken, self.cancelled, self.stuck):
            tasks.discard(task_id)
