"""What routes ask FastAPI for."""

from typing import Annotated

from fastapi import Depends, Request

from zero_memory.memory import Memory


async def _memory(request: Request) -> Memory:
    memory: Memory = request.app.state.memory
    return memory


OpenMemory = Annotated[Memory, Depends(_memory)]
