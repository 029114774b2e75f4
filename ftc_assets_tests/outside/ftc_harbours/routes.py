from fastapi import APIRouter

MENU = (("/harbours", "Harbours"),)
router = APIRouter()


@router.get("/harbours")
def harbours():
    return "Ports of every size"
