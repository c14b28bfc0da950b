"""Pages of the finder."""

from fastapi import APIRouter

router = APIRouter()
