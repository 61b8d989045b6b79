import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer;

/** Counts words. Each map first runs a script, with the first word of its input. Arguments: SCRIPT IN OUT. */
public class GatedCount {
  public static class Words extends Mapper<Object, Text, Text, IntWritable> {
    private boolean started;

    @Override
    protected void map(Object offset, Text line, Context context) throws IOException, InterruptedException {
      String[] words = line.toString().split(" ");
      if (!started) new ProcessBuilder(context.getConfiguration().get("gate"), words[0]).start().waitFor();
      started = true;
      for (String word : words) context.write(new Text(word), new IntWritable(1));
    }
  }

  public static void main(String[] args) throws Exception {
    Configuration conf = new Configuration();
    conf.set("gate", args[0]);
    Job job = Job.getInstance(conf);
    job.setJarByClass(GatedCount.class);
    job.setMapperClass(Words.class);
    job.setReducerClass(IntSumReducer.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
    job.setNumReduceTasks(2);
    FileInputFormat.addInputPath(job, new Path(args[1]));
    FileOutputFormat.setOutputPath(job, new Path(args[2]));
    System.exit(job.waitForCompletion(true) ? 0 : 1);
  }
}
