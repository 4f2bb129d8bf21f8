"""Reach Temporal."""

from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import Client
from temporalio.envconfig import ClientConfig

from skillgrove.domain.errors import SettingsError


async def connect(address: str | None) -> Client:
    """The namespace, key and certificates come from Temporal's own variables, such as TEMPORAL_NAMESPACE."""
    try:
        return await Client.connect(**{**ClientConfig.load_client_connect_config(), "target_host": address})  # type: ignore[arg-type]
    except (RuntimeError, ValueError) as error:
        raise SettingsError(f"Temporal at {address} cannot be reached. Give its host:port. {error}") from None


def queue_of(library_id: str) -> str:
    return f"skillgrove-{library_id}"


async def count_workers(address: str, library_id: str) -> int:
    """Those that have asked for the library's jobs in the last few minutes."""
    client, queue = await connect(address), TaskQueue(name=queue_of(library_id))
    request = DescribeTaskQueueRequest(
        namespace=client.namespace, task_queue=queue, task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY
    )
    return len((await client.workflow_service.describe_task_queue(request)).pollers)
