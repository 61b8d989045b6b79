import java.io.*;
import java.nio.file.Files;
import java.util.*;
import org.apache.hadoop.conf.*;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.*;
import org.apache.hadoop.mapreduce.lib.output.*;
import org.apache.hadoop.util.*;

/** Lists each town's readings from the highest down, with most of what the mapreduce API offers. */
public class Readings extends Configured implements Tool {
  enum Tally { BAD_LINES, BITS, STALE_STATICS, STALE_FILES }

  public static class Reading implements WritableComparable<Reading> {
    String town;
    int value;

    public void write(DataOutput out) throws IOException { out.writeUTF(town); out.writeInt(value); }
    public void readFields(DataInput in) throws IOException { town = in.readUTF(); value = in.readInt(); }
    public int compareTo(Reading other) { throw new IllegalStateException("The job's comparator was ignored."); }
  }

  public static class ByTown extends WritableComparator {
    public ByTown() { super(Reading.class, true); }
    public int compare(WritableComparable a, WritableComparable b) { return ((Reading) a).town.compareTo(((Reading) b).town); }
  }

  public static class HighestFirst extends ByTown {
    public int compare(WritableComparable a, WritableComparable b) {
      int byTown = super.compare(a, b);
      return byTown != 0 ? byTown : ((Reading) b).value - ((Reading) a).value;
    }
  }

  public static class ByInitial extends Partitioner<Reading, IntWritable> {
    public int getPartition(Reading key, IntWritable value, int partitions) { return key.town.charAt(0) < 'm' ? 0 : 1; }
  }

  public static class Parse extends Mapper<LongWritable, Text, Reading, IntWritable> {
    static int runs;
    MultipleOutputs<Reading, IntWritable> side;

    protected void setup(Context context) throws IOException {
      context.getCounter(Tally.STALE_STATICS).increment(runs++);
      context.getCounter(Tally.STALE_FILES).increment(new File("scribble").createNewFile() ? 0 : 1);
      side = new MultipleOutputs<>(context);
    }

    protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
      String[] fields = line.toString().split(" ");
      if (fields.length != 2) {
        context.getCounter(Tally.BAD_LINES).increment(1);
        context.getCounter(Tally.BITS).increment(Double.doubleToLongBits(Math.PI) + 1);
        side.write("bad", NullWritable.get(), line);
        return;
      }
      Reading reading = new Reading();
      reading.town = fields[0];
      reading.value = Integer.parseInt(fields[1]);
      context.write(reading, new IntWritable(reading.value));
    }

    protected void cleanup(Context context) throws IOException, InterruptedException { side.close(); }
  }

  public static class Show extends Reducer<Reading, IntWritable, Text, Text> {
    protected void reduce(Reading key, Iterable<IntWritable> values, Context context) throws IOException, InterruptedException {
      String unit = Files.readString(new File("unit").toPath());
      String separator = Files.readString(new File(context.getLocalCacheArchives()[0] + "/separator").toPath());
      StringJoiner all = new StringJoiner(separator);
      for (IntWritable value : values) all.add(value + unit);
      context.write(new Text(Shouter.shout(key.town)), new Text(Brackets.around(all.toString())));
    }
  }

  public int run(String[] args) throws Exception {
    Job job = Job.getInstance(getConf(), "readings");
    job.setJarByClass(Readings.class);
    job.setMapperClass(Parse.class);
    job.setReducerClass(Show.class);
    job.setMapOutputKeyClass(Reading.class);
    job.setMapOutputValueClass(IntWritable.class);
    job.setSortComparatorClass(HighestFirst.class);
    job.setGroupingComparatorClass(ByTown.class);
    job.setPartitionerClass(ByInitial.class);
    job.setNumReduceTasks(2);
    FileInputFormat.addInputPath(job, new Path(args[0]));
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    MultipleOutputs.addNamedOutput(job, "bad", TextOutputFormat.class, NullWritable.class, Text.class);
    if (!job.waitForCompletion(true)) return 1;

    Counters counters = job.getCounters();
    for (Enum<?> name : List.<Enum<?>>of(Tally.BAD_LINES, Tally.BITS, Tally.STALE_STATICS, Tally.STALE_FILES,
        TaskCounter.MAP_INPUT_RECORDS, JobCounter.TOTAL_LAUNCHED_REDUCES)) {
      System.out.println(name + "=" + counters.findCounter(name).getValue());
    }
    System.out.println("maps=" + job.getTaskReports(TaskType.MAP).length);
    return 0;
  }

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new Readings(), args));
  }
}
