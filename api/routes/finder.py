"""Routes of the finder."""

from fastapi import APIRouter

router = APIRouter(tags=["explore"])
