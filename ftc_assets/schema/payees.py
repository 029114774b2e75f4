"""The classes of those who are paid, and which of them make a payment a transfer within the public sector."""

PAYEE_CLASSES = {
    "public_body": "Public bodies",
    "exchequer": "Exchequer accounts",
    "charity": "Charities",
    "company": "Companies",
    "person": "Private persons",
    "withheld": "Withheld by the publisher",
    "unknown": "Not known",
}

CLASS_OF_A_LINE = "coalesce(payee_class, if(redacted, 'withheld', 'unknown'))"
"""SQL for a payment, or a roll-up of some, to which `JOIN_CLASSES` is joined."""
JOIN_CLASSES = "LEFT JOIN (SELECT supplier, payee_class FROM supplier_match) USING (supplier)"


def flow_of(payee_class: str) -> str:
    """SQL for `transfer`, where the payee may publish the same pound again or returns it, or else `purchase`."""
    return f"if({payee_class} IN ('public_body', 'exchequer'), 'transfer', 'purchase')"
