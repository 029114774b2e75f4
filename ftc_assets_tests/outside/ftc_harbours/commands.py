import ftc_assets


def berths():
    """Count the berths in all ports."""
    print(ftc_assets.connect().sql("SELECT sum(berths) FROM harbour_berths").fetchall()[0][0])


COMMANDS = (berths,)
