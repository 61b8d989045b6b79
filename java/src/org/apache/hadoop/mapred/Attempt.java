package org.apache.hadoop.mapred;

import static org.apache.hadoop.mapreduce.MRJobConfig.JOB_CONF_FILE;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import howdah.Link;
import java.io.DataInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.JobStatus.State;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.split.JobSplit.TaskSplitIndex;
import org.apache.hadoop.mapreduce.v2.util.MRApps;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.ReflectionUtils;
import org.slf4j.LoggerFactory;

/** One attempt: Hadoop's own MapTask or ReduceTask, or one of the committer's duties towards the whole job. */
final class Attempt {
  private final JsonObject request;
  private final JobConf conf;
  private final Umbilical umbilical;

  Attempt(JsonObject request, JobConf conf, Umbilical umbilical) {
    this.request = request;
    this.conf = conf;
    this.umbilical = umbilical;
  }

  void run() throws Exception {
    configure();
    String kind = text("kind");
    int index = request.get("index").getAsInt();
    if (kind.equals("MAP")) {
      String splits = "file:" + new File(text("splitFile")).getAbsolutePath();
      TaskSplitIndex split = new TaskSplitIndex(splits, request.get("splitOffset").getAsLong());
      runTask(new MapTask(JOB_CONF_FILE, TaskAttemptID.forName(text("attemptId")), index, split, 1));
    } else if (kind.equals("REDUCE")) {
      umbilical.segments = Link.objects(request.get("segments"));
      int maps = umbilical.segments.size();
      runTask(new ReduceTask(JOB_CONF_FILE, TaskAttemptID.forName(text("attemptId")), index, maps, 1));
    } else {
      runForJob(kind);
    }
  }

  private void configure() throws IOException {
    for (Map.Entry<String, JsonElement> property : request.getAsJsonObject("properties").entrySet()) {
      conf.set(property.getKey(), property.getValue().getAsString());
    }
    try (DataInputStream secrets = new DataInputStream(new FileInputStream(text("secretsFile")))) {
      conf.setCredentials(new Credentials());
      conf.getCredentials().readFields(secrets);
    }
    UserGroupInformation.getCurrentUser().addCredentials(conf.getCredentials());
    MRApps.setupDistributedCacheLocal(conf);
    FileSystem.get(conf).setWorkingDirectory(conf.getWorkingDirectory());
  }

  private void runTask(Task task) throws Exception {
    task.setUser(text("user"));
    task.localizeConfiguration(conf);
    task.setConf(conf);
    umbilical.hasCommitted = false;
    task.run(conf, umbilical);
    if (umbilical.hasCommitted) return;
    // It wrote nothing, so it must not stand for what an earlier attempt committed.
    umbilical.awaitGrant(true);
    Path earlier = committedPathOf(task);
    if (earlier != null) earlier.getFileSystem(conf).delete(earlier, true);
  }

  /** Null unless the committer is Hadoop's own, of either API. */
  private Path committedPathOf(Task task) throws IOException {
    if (task.committer instanceof org.apache.hadoop.mapreduce.lib.output.FileOutputCommitter files) {
      return files.hasOutputPath() ? files.getCommittedTaskPath(task.taskContext) : null;
    }
    return task.committer instanceof FileOutputCommitter old ? old.getCommittedTaskPath(task.taskContext) : null;
  }

  private void runForJob(String kind) throws Exception {
    JobID jobId = JobID.forName(text("jobId"));
    JobContext job = new JobContextImpl(conf, jobId);
    OutputCommitter committer = committerOf(new TaskAttemptID(new TaskID(jobId, TaskType.MAP, 0), 0));
    if (kind.equals("SETUP")) {
      committer.setupJob(job);
      return;
    }
    umbilical.awaitGrant(kind.equals("ABORT") || committer.isCommitJobRepeatable(job));
    for (JsonElement abandoned : request.getAsJsonArray("abandonedAttempts")) {
      try {
        TaskAttemptID id = TaskAttemptID.forName(abandoned.getAsString());
        committer.abortTask(new TaskAttemptContextImpl(new JobConf(conf), id));
      } catch (IOException | RuntimeException e) {
        LoggerFactory.getLogger(Attempt.class).warn("abortTask failed for {}", abandoned, e);
      }
    }
    if (kind.equals("COMMIT")) committer.commitJob(job);
    else committer.abortJob(job, State.valueOf(text("outcome")));
  }

  private OutputCommitter committerOf(TaskAttemptID placeholder) throws Exception {
    boolean usesNewApi = conf.getNumReduceTasks() > 0 ? conf.getUseNewReducer() : conf.getUseNewMapper();
    if (!usesNewApi) return conf.getOutputCommitter();
    TaskAttemptContext context = new TaskAttemptContextImpl(conf, placeholder);
    return ReflectionUtils.newInstance(context.getOutputFormatClass(), conf).getOutputCommitter(context);
  }

  private String text(String name) {
    return request.get(name).getAsString();
  }
}
