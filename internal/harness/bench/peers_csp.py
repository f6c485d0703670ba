

def csp_inputs():
    """csp's graphs, and its inputs. A tick of the index is a nanosecond."""
    from datetime import datetime, timedelta

    importlib.import_module("csp.stats")

    start = datetime(1970, 1, 1)

    def curve(frame):
        return frame["time"].to_numpy().astype("datetime64[ns]"), frame["price"].to_numpy().copy()

    def until(last):
        return dict(starttime=start, endtime=start + timedelta(microseconds=last // 1000 + 1), output_numpy=True)

    curves = [curve(f) for f in two]
    prices = curve(one)
    keys = prices[0], keyed().select(key_number)["key"].to_numpy().copy()

    def main():
        """Of nodes that are all written in C++."""
        a, b = (csp.curve(float, data) for data in curves)
        both = csp.add(a, b)  # ticks with either, once each has a value
        csp.add_graph_output("value", csp.stats.corr(csp.sample(both, a), csp.sample(both, b), WINDOW))

    @csp.node
    def ohlc_by_key(close: csp.ts[bool], key: csp.ts[int], price: csp.ts[float]) -> csp.ts[object]:
        """One node for all keys, which is several times as fast as csp.stats on an edge for each."""
        with csp.state():
            s_bars = {}
        if csp.ticked(close):
            csp.output(s_bars)
            s_bars = {}
        if csp.ticked(price):
            bar = s_bars.get(key)
            if bar is None:
                s_bars[key] = [price, price, price, price]
            else:
                if price > bar[1]:
                    bar[1] = price
                elif price < bar[2]:
                    bar[2] = price
                bar[3] = price

    def bars():
        close = csp.timer(timedelta(microseconds=BAR * KEYS // 1000))
        csp.add_graph_output("bars", ohlc_by_key(close, csp.curve(int, keys), csp.curve(float, prices)))

    def bar_rows(result):
        times, closed = result["bars"]
        return np.array([(time, key, *bars[key]) for time, bars in zip(times.astype("i8"), closed) for key in sorted(bars)])

    return dict(
        main_graph=main,
        main_span=until(max(f["time"][-1] for f in two)),
        main_rows=lambda result: (result["value"][0].astype("i8"), result["value"][1]),
        bar_span=until(one["time"][-1] + BAR * KEYS),
        bar_graph=bars,
        bar_rows=bar_rows,
    )
