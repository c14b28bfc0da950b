"""Pages of the explorer."""

from fastapi import APIRouter

router = APIRouter()
