"""What all of a gateway's requests share."""

from likemine.jobs.broker import Broker
from likemine.workspace import Workspace
from likemine_gateway.endings import Endings


class Gateway:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.settings = workspace.settings
        self.database = workspace.database
        self.broker = Broker(self.settings)
        self.endings = Endings(self.broker.url)
