// Package operators aligns and shapes streams. Each operator is one stage.
//
//   - One event at a time: [Map], [Keep], [Partition], [Take], [Scan], [Dropna],
//     [Select], [Column], [Delay], [WithIndex], [Flatten], [MapValues].
//   - Work that calls out, and may block or fail: [MapContext], [FlatMap],
//     [MapBatches], [TryMap], [MapContextByKey], with [Workers] and [Unordered].
//   - Window functions: [Apply], [ApplyField], [ApplyColumns].
//   - Streams on different clocks: [Merge], [Split], [CombineLatest2],
//     [CombineLatest], [AsOf], [Filter].
//   - Streams in lockstep: [Zip], [Where], and arithmetic, comparisons and logic
//     such as [Sub], [GreaterThan] and [And].
//   - Bars: [Resample], [ResampleForming], [ResamplePeriods], with [Buckets] such as
//     [Every], [Sliding] and [Sessions].
//   - Opening hours: a [Schedule] for [During], [EveryDuring] and [ResetAtOpen].
//   - Many keys in one stream: [KeyBy], [ApplyByKey], [ScanByKey], [ResampleByKey],
//     [ResampleFormingByKey], [ResamplePeriodsByKey], [AsOfByKey].
//   - Records: [Join], [WindowUntil], [CombineByKey], [ApplyFieldByKey],
//     [InterpolateByKey].
//   - Late data: [ReviseByKey].
//   - Waiting for something: [ProcessByKey], [Silence], [Sustained], [Throttle],
//     [JoinWithin], [WindowJoin], [WindowJoinByKey].
//   - Across keys: [Across], [RankAcross], [ZscoreAcross], [MeanAcross], [TopAcross].
//   - Stored data in a live run: [Replay], [HistoryThenLive], [HistoryThenLiveTagged].
//   - Streams in turn: [Concat].
//   - Feedback: [Control], [Loop].
//
// An output at index t depends only on events at or before t, and is the same,
// bit for bit, whether they were stored or arrived live. Under
// [stage.Checkpoints] every operator saves its state, but not a variable that a
// function of yours has captured.
//
// Streams that are joined must belong to one pipeline and have one kind of
// index. A bad parameter or bad wiring is an error from Run, which reports all
// of them before it starts anything.
package operators
