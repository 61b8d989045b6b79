import java.io.*;
import java.util.Iterator;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapred.*;
import org.apache.hadoop.mapred.join.*;
import org.apache.hadoop.mapred.lib.*;

/** In the mapred API: counts words into a Writable of its own, and then joins those counts with themselves. */
public class OldChain {
  public static class Count implements Writable {
    long count;

    public void write(DataOutput out) throws IOException { out.writeLong(count); }
    public void readFields(DataInput in) throws IOException { count = in.readLong(); }
    public String toString() { return "x" + count; }
  }

  public static class Total extends MapReduceBase implements Reducer<Text, LongWritable, Text, Count> {
    public void reduce(Text word, Iterator<LongWritable> counts, OutputCollector<Text, Count> out, Reporter reporter) throws IOException {
      Count total = new Count();
      while (counts.hasNext()) total.count += counts.next().get();
      out.collect(word, total);
    }
  }

  public static void main(String[] args) throws Exception {
    Path counts = new Path(args[1] + "-counts");
    JobConf count = new JobConf(OldChain.class);
    count.set("mapreduce.framework.name", "yarn");
    count.setMapperClass(TokenCountMapper.class);
    count.setCombinerClass(LongSumReducer.class);
    count.setReducerClass(Total.class);
    count.setMapOutputValueClass(LongWritable.class);
    count.setOutputKeyClass(Text.class);
    count.setOutputValueClass(Count.class);
    count.setOutputFormat(SequenceFileOutputFormat.class);
    count.setCompressMapOutput(true);
    FileInputFormat.setInputPaths(count, args[0]);
    FileOutputFormat.setOutputPath(count, counts);
    JobClient.runJob(count);

    JobConf join = new JobConf(OldChain.class);
    join.setInputFormat(CompositeInputFormat.class);
    join.set("mapreduce.join.expr", CompositeInputFormat.compose("inner", SequenceFileInputFormat.class, counts, counts));
    join.setOutputKeyClass(Text.class);
    join.setOutputValueClass(TupleWritable.class);
    FileOutputFormat.setOutputPath(join, new Path(args[1]));
    JobClient.runJob(join);
  }
}
