import java.io.*;
import java.net.InetAddress;
import org.apache.hadoop.conf.*;
import org.apache.hadoop.fs.*;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.*;
import org.apache.hadoop.util.*;

/** A map-only job whose mapper and committer do what the properties `map` and `commit` say. */
public class Probe extends Configured implements Tool {
  public static class Act extends Mapper<LongWritable, Text, NullWritable, Text> {
    protected void map(LongWritable offset, Text line, Context context) throws IOException, InterruptedException {
      switch (context.getConfiguration().get("map", "copy")) {
        case "throw" -> throw new IllegalStateException("No such town", new NumberFormatException(line.toString()));
        case "exit" -> { System.err.println("last words"); System.exit(3); }
        case "hang" -> {
          context.setStatus("hanging");
          Path gate = FileOutputFormat.getOutputPath(context).suffix(".open");
          while (!FileSystem.get(context.getConfiguration()).exists(gate)) Thread.sleep(100);
        }
        case "pid" -> line.set(Long.toString(ProcessHandle.current().pid()));
        case "addresses" -> line.set(addresses(((org.apache.hadoop.mapreduce.lib.input.FileSplit) context.getInputSplit()).getPath()));
        default -> {}
      }
      context.write(NullWritable.get(), line);
    }

    /** Only the worker's gateway listens on 127.0.0.1, so the other addresses work only if they lead there. */
    static String addresses(Path input) throws IOException {
      Configuration conf = new Configuration();
      StringBuilder seen = new StringBuilder();
      for (String host : new String[] {"localhost", "127.0.0.2", InetAddress.getLocalHost().getHostName()}) {
        Path path = new Path("hdfs://" + host + ":" + input.toUri().getPort() + input.toUri().getPath());
        seen.append(path.getFileSystem(conf).getFileStatus(path).getPath().equals(path)).append(' ');
      }
      return seen.append(FileContext.getFileContext(conf).util().exists(new Path(input.toUri().getPath()))).toString();
    }
  }

  public static class Fragile extends TextOutputFormat<NullWritable, Text> {
    public OutputCommitter getOutputCommitter(TaskAttemptContext task) throws IOException {
      String wish = task.getConfiguration().get("commit", "");
      return new FileOutputCommitter(FileOutputFormat.getOutputPath(task), task) {
        public boolean isCommitJobRepeatable(JobContext job) { return wish.equals("crash-repeatably"); }

        public void commitJob(JobContext job) throws IOException {
          FileSystem fs = FileSystem.get(job.getConfiguration());
          if (wish.startsWith("crash") && fs.createNewFile(getOutputPath(job).suffix(".crashed"))) Runtime.getRuntime().halt(9);
          super.commitJob(job);
        }

        public void abortJob(JobContext job, JobStatus.State state) throws IOException {
          FileSystem.get(job.getConfiguration()).createNewFile(getOutputPath(job).suffix("." + state));
          super.abortJob(job, state);
        }

        private Path getOutputPath(JobContext job) { return FileOutputFormat.getOutputPath(job); }
      };
    }
  }

  public int run(String[] args) throws Exception {
    Job job = Job.getInstance(getConf(), "probe");
    job.setJarByClass(Probe.class);
    job.setMapperClass(Act.class);
    job.setNumReduceTasks(0);
    job.setOutputFormatClass(Fragile.class);
    FileInputFormat.addInputPath(job, new Path(args[0]));
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    return job.waitForCompletion(false) ? 0 : 1;
  }

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new Probe(), args));
  }
}
