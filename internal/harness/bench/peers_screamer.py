

def screamer_inputs():
    """The inputs of the duels in ../catalogue, whose pickers make the same from a bar."""
    account = c, o, np.round(h), v
    first = np.column_stack(account)
    # A quote of braid's rests during the sample after its own. Before the first, nothing rests.
    quote = [np.append(start, side[:-1]) for start, side in ((1, np.floor(c)), (0, v), (1e9, np.ceil(c)), (0, np.ones(len(c))))]
    return dict(
        z=v - 1,
        ret=growth - 1,
        pulse=np.trunc(v * 0.75),
        prices=np.column_stack((o, h, l, c)),
        depth=o / 1000,
        target=np.round(10 * v) - 10,
        quote=quote,
        account=account,
        swinging=(c, c - o, v - 1, np.zeros(len(c))),
        trades=np.column_stack((c, c - o, v - 1, v)),
        weights=np.column_stack((v - 1, np.full(len(c), 1 / 64))),
        opens=np.column_stack((o, o)),
        marks=np.column_stack((c, h)),
        regimes=(v - 1) * (1 + 2 * np.fmod(np.floor(c / 4), 2)),
        charge=(np.ones(len(c)), np.full(len(c), 0.125)),
        accounts=np.stack((first, first * [1, 1, -1, 1]), axis=1),
        limits=dict(multiplier=5, min_position=-4, max_position=4),
        ticks=one["time"].to_numpy().copy(),
        streams=[(f["price"].to_numpy().copy(), f["time"].to_numpy().copy()) for f in two],
        x_high=(x > 100).astype(float),
        y_high=(y > 100).astype(float),
        xy=np.column_stack((x, y)),
        run=(np.arange(len(x)) // 1000).astype(float),
    )


def cost_against_close(account):
    """Makes the cost what the profit lacks of that of the position held before."""
    held = np.append(0, account[:-1, 2] * np.diff(c))
    return account[:, :3], limits["multiplier"] * held - account[:, 1]


def costs_against_marks(accounts):
    """The same for the assets of a basket."""
    accounts[1:, :, 3] = accounts[:-1, :, 2] * np.diff(marks, axis=0) - accounts[1:, :, 1]
    return accounts


def ended_trips(trips):
    """Puts each trip that has ended in the row of its exit."""
    table = np.zeros((len(c), 4))
    table[trips["exit"][trips["closed"]]] = np.column_stack([trips[k] for k in ("side", "bars", "pnl", "cost")])[trips["closed"]]
    return table


def with_first_return(calmar):
    """Measures the drawdown of a Calmar ratio over one more price."""
    prices = np.append(1, np.cumprod(growth))
    without, whole = (screamer.RollingMaxDrawdown(size)(prices)[1:] for size in (n, n + 1))
    return np.where(without < 0, calmar * without / np.where(whole < 0, whole, np.nan), 252 * bn.move_mean(ret, n) / np.where(whole < 0, -whole, np.nan))
