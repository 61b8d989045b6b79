package howdah;

import com.google.gson.JsonObject;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.ipc.ProtocolSignature;
import org.apache.hadoop.mapred.TIPStatus;
import org.apache.hadoop.mapreduce.*;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.mapreduce.security.token.delegation.DelegationTokenIdentifier;
import org.apache.hadoop.mapreduce.v2.LogParams;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.authorize.AccessControlList;
import org.apache.hadoop.security.token.Token;

/** What Hadoop's Job and JobClient classes ask of a cluster. */
final class JobTrackerClient implements ClientProtocol {
  private static final String QUEUE = "default";

  private final Configuration conf;
  private final Bridge bridge;

  JobTrackerClient(Configuration conf) throws IOException {
    this.conf = conf;
    bridge = Bridge.shared(conf);
  }

  @Override
  public JobID getNewJobID() throws IOException, InterruptedException {
    return JobID.forName(bridge.call("newJobId", Link.object()).getAsString());
  }

  @Override
  public JobStatus submitJob(JobID id, String directory, Credentials secrets) throws IOException, InterruptedException {
    bridge.call("submit", Submission.describe(id, cluster(), new Path(directory), secrets));
    return getJobStatus(id);
  }

  @Override
  public void killJob(JobID id) throws IOException, InterruptedException {
    bridge.call("kill", Link.object("jobId", id));
  }

  @Override
  public JobStatus getJobStatus(JobID id) throws IOException, InterruptedException {
    JsonObject status = bridge.status(id.toString());
    return status == null ? null : toJobStatus(status);
  }

  @Override
  public JobStatus[] getAllJobs() throws IOException, InterruptedException {
    return list("jobs", Link.object()).stream().map(JobTrackerClient::toJobStatus).toArray(JobStatus[]::new);
  }

  @Override
  public Counters getJobCounters(JobID id) throws IOException, InterruptedException {
    JsonObject status = bridge.status(id.toString());
    return status == null ? null : CounterNames.decode(status.get("counters"));
  }

  /** Only once the job has ended, since Hadoop's client asks for them at every turn of its waiting loop. */
  @Override
  public TaskCompletionEvent[] getTaskCompletionEvents(JobID id, int from, int max)
      throws IOException, InterruptedException {
    List<TaskCompletionEvent> events = new ArrayList<>();
    JobStatus job = getJobStatus(id);
    if (job == null || !job.isJobComplete()) return TaskCompletionEvent.EMPTY_ARRAY;
    for (JsonObject attempt : list("endedAttempts", Link.object("jobId", id, "from", from, "max", max))) {
      TaskAttemptID attemptId = TaskAttemptID.forName(text(attempt, "id"));
      events.add(new TaskCompletionEvent(from + events.size(), attemptId, attemptId.getTaskID().getId(),
          attemptId.getTaskType() == TaskType.MAP, TaskCompletionEvent.Status.valueOf(text(attempt, "state")),
          text(attempt, "host")));
    }
    return events.toArray(TaskCompletionEvent.EMPTY_ARRAY);
  }

  @Override
  public TaskReport[] getTaskReports(JobID id, TaskType type) throws IOException, InterruptedException {
    List<TaskReport> reports = new ArrayList<>();
    for (JsonObject attempt : list("leadingAttempts", Link.object("jobId", id, "kind", type))) {
      reports.add(new TaskReport(org.apache.hadoop.mapred.TaskAttemptID.forName(text(attempt, "id")).getTaskID(),
          attempt.get("fraction").getAsFloat(), text(attempt, "note"), new String[0],
          TIPStatus.valueOf(text(attempt, "state").replace("SUCCEEDED", "COMPLETE")),
          attempt.get("startedMs").getAsLong(), attempt.get("finishedMs").getAsLong(), new Counters()));
    }
    return reports.toArray(new TaskReport[0]);
  }

  @Override
  public String[] getTaskDiagnostics(TaskAttemptID id) throws IOException, InterruptedException {
    return new String[] {bridge.call("diagnostics", Link.object("attemptId", id)).getAsString()};
  }

  @Override
  public ClusterMetrics getClusterMetrics() throws IOException, InterruptedException {
    List<JsonObject> trackers = list("trackers", Link.object());
    int slots = trackers.stream().mapToInt(tracker -> tracker.get("slots").getAsInt()).sum();
    int running = trackers.stream().mapToInt(tracker -> tracker.get("running").getAsInt()).sum();
    return new ClusterMetrics(running, 0, running, 0, 0, 0, slots, slots, 0, trackers.size(), 0, 0);
  }

  @Override
  public TaskTrackerInfo[] getActiveTrackers() throws IOException, InterruptedException {
    List<JsonObject> trackers = list("trackers", Link.object());
    return trackers.stream().map(tracker -> new TaskTrackerInfo(text(tracker, "host"))).toArray(TaskTrackerInfo[]::new);
  }

  @Override public String getFilesystemName() { return conf.get("howdah.gateway.uri"); }
  @Override public String getSystemDir() { return getFilesystemName() + "/"; }

  @Override
  public String getStagingAreaDir() throws IOException {
    return new Path(cluster().getHomeDirectory(), ".staging").toString();
  }

  @Override public Cluster.JobTrackerStatus getJobTrackerStatus() { return Cluster.JobTrackerStatus.RUNNING; }
  @Override public long getProtocolVersion(String protocol, long version) { return versionID; }

  // Howdah has one queue, no blacklist, no history files and no tokens.
  @Override public AccessControlList getQueueAdmins(String queue) { return new AccessControlList("*"); }
  @Override public QueueInfo getQueue(String name) { return new QueueInfo(QUEUE, ""); }
  @Override public QueueInfo[] getQueues() { return new QueueInfo[] {getQueue(QUEUE)}; }
  @Override public QueueInfo[] getRootQueues() { return getQueues(); }
  @Override public QueueInfo[] getChildQueues(String name) { return new QueueInfo[0]; }
  @Override public QueueAclsInfo[] getQueueAclsForCurrentUser() { return new QueueAclsInfo[0]; }
  @Override public TaskTrackerInfo[] getBlacklistedTrackers() { return new TaskTrackerInfo[0]; }
  @Override public long getTaskTrackerExpiryInterval() { return 0; }
  @Override public String getJobHistoryDir() { return ""; }
  @Override public Token<DelegationTokenIdentifier> getDelegationToken(Text renewer) { return null; }

  @Override
  public void setJobPriority(JobID id, String priority) throws IOException {
    throw unsupported("change a running job's priority");
  }

  @Override
  public boolean killTask(TaskAttemptID id, boolean fail) throws IOException {
    throw unsupported("kill one task");
  }

  @Override
  public LogParams getLogFileParams(JobID id, TaskAttemptID attempt) throws IOException {
    throw unsupported("name log files");
  }

  @Override
  public long renewDelegationToken(Token<DelegationTokenIdentifier> token) throws IOException {
    throw unsupported("renew tokens");
  }

  @Override
  public void cancelDelegationToken(Token<DelegationTokenIdentifier> token) throws IOException {
    throw unsupported("cancel tokens");
  }

  @Override
  public ProtocolSignature getProtocolSignature(String protocol, long version, int hash) {
    return new ProtocolSignature(versionID, null);
  }

  private FileSystem cluster() throws IOException {
    return FileSystem.get(URI.create(getFilesystemName()), conf);
  }

  private List<JsonObject> list(String method, JsonObject arguments) throws IOException, InterruptedException {
    return Link.objects(bridge.call(method, arguments));
  }

  private static JobStatus toJobStatus(JsonObject job) {
    JobStatus.State state = JobStatus.State.valueOf(text(job, "state"));
    return new JobStatus(JobID.forName(text(job, "id")), state == JobStatus.State.PREP ? 0 : 1,
        job.get("maps").getAsFloat(), job.get("reduces").getAsFloat(), state == JobStatus.State.SUCCEEDED ? 1 : 0,
        state, JobPriority.NORMAL, text(job, "user"), text(job, "name"), QUEUE, MRJobConfig.JOB_CONF_FILE,
        text(job, "url")) {
      {
        setStartTime(job.get("submittedMs").getAsLong());
        setFinishTime(job.get("finishedMs").getAsLong());
        setFailureInfo(text(job, "failure"));
      }
    };
  }

  private static String text(JsonObject object, String name) {
    return object.get(name).getAsString();
  }

  private static IOException unsupported(String action) {
    return new IOException("Howdah cannot " + action + ".");
  }
}
