import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.util.Collector;

/**
 * Runs Flink SQL in streaming mode, with parallelism 2, on a cluster within this process.
 *
 * <p>It first prints Flink's version. Each line that it then reads has statements parted by tabs, of which the
 * last is a query. It replies with the number of rows, their digest and the job's milliseconds, or with an error.
 * Those milliseconds leave out the planning of the query.
 */
public class FlinkPeer {
    static final int PARALLELISM = 2;
    static final AtomicLong allRows = new AtomicLong(), allSums = new AtomicLong();

    public static void main(String[] args) throws Exception {
        PrintStream replies = System.out;
        System.setOut(System.err);
        Configuration config = new Configuration();
        for (String part : new String[] {"rest.address", "rest.bind-address", "jobmanager.bind-host", "taskmanager.bind-host", "taskmanager.host"}) {
            config.setString(part, "localhost");
        }
        config.setString("rest.bind-port", "0");
        MiniCluster cluster = new MiniCluster(new MiniClusterConfiguration.Builder()
                .setConfiguration(config).setNumTaskManagers(1).setNumSlotsPerTaskManager(PARALLELISM).build());
        cluster.start();
        replies.println(EnvironmentInformation.getVersion());
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line; (line = in.readLine()) != null; ) {
            try {
                replies.println(run(cluster, line.split("\t")));
            } catch (Exception e) {
                Throwable cause = e;
                while (cause.getCause() != null) {
                    cause = cause.getCause();
                }
                replies.println(("failed: " + cause).replaceAll("\\s+", " "));
            }
        }
        cluster.close();
        System.exit(0);
    }

    static String run(MiniCluster cluster, String[] statements) throws Exception {
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
        env.setParallelism(PARALLELISM);
        env.getConfig().enableObjectReuse();
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        tables.getConfig().set("table.local-time-zone", "UTC");
        for (int i = 0; i < statements.length - 1; i++) {
            tables.executeSql(statements[i]);
        }
        Table answer = tables.sqlQuery(statements[statements.length - 1]);
        LogicalTypeRoot[] types = answer.getResolvedSchema().getColumnDataTypes().stream()
                .map(t -> t.getLogicalType().getTypeRoot()).toArray(LogicalTypeRoot[]::new);
        DataType unconverted = answer.getResolvedSchema().toSourceRowDataType().bridgedTo(RowData.class);
        tables.<RowData>toDataStream(answer, unconverted).process(new Digest(types)).sinkTo(new DiscardingSink<>());
        allRows.set(0);
        allSums.set(0);
        long millis = cluster.executeJobBlocking(env.getStreamGraph().getJobGraph()).getNetRuntime();
        return String.format("%d %x %d", allRows.get(), allSums.get(), millis);
    }

    /** The twin of digest.go. */
    static class Digest extends ProcessFunction<RowData, Long> {
        final LogicalTypeRoot[] types;
        long rows, sum;

        Digest(LogicalTypeRoot[] types) {
            this.types = types;
        }

        @Override
        public void processElement(RowData row, Context context, Collector<Long> out) {
            long h = num(0, row.getTimestamp(0, 3).getMillisecond());
            for (int i = 1; i < types.length; i++) {
                h = types[i] == LogicalTypeRoot.VARCHAR ? text(h, row.getString(i).toBytes()) : num(h, row.getLong(i));
            }
            rows++;
            sum += num(h, 0);
        }

        @Override
        public void close() {
            allRows.addAndGet(rows);
            allSums.addAndGet(sum);
        }

        static long num(long h, long n) {
            return Long.rotateLeft((h ^ n) * 0x9e3779b97f4a7c15L, 29);
        }

        static long text(long h, byte[] bytes) {
            h = num(h, bytes.length);
            ByteBuffer words = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
            while (words.remaining() >= 8) {
                h = num(h, words.getLong());
            }
            long rest = 0;
            while (words.hasRemaining()) {
                rest = rest << 8 | words.get() & 0xff;
            }
            return num(h, rest);
        }
    }
}
