"""Routes of the explore."""

from fastapi import APIRouter

router = APIRouter(tags=["explore"])
