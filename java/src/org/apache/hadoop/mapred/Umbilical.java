package org.apache.hadoop.mapred;

import com.google.gson.JsonObject;
import howdah.CounterNames;
import howdah.Link;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.ipc.ProtocolSignature;
import org.apache.hadoop.mapreduce.checkpoint.TaskCheckpointID;

/** Passes on what Hadoop's tasks would say to their application master. */
final class Umbilical implements TaskUmbilicalProtocol {
  /** What the current reducer merges. */
  List<JsonObject> segments;
  boolean hasCommitted;
  private final Link link;

  Umbilical(Link link) {
    this.link = link;
  }

  /** An attempt that is refused is killed, so this returns only with the grant. */
  void awaitGrant(boolean repeatable) throws IOException {
    link.send(Link.object("type", "commit", "repeatable", repeatable));
    link.receive();
  }

  void fail(String trace) {
    try {
      link.send(Link.object("type", "failed", "trace", String.valueOf(trace)));
    } catch (IOException e) {
      Runtime.getRuntime().halt(1);
    }
  }

  @Override
  public AMFeedback statusUpdate(TaskAttemptID id, TaskStatus status) throws IOException {
    if (status != null) {
      List<JsonObject> counters = CounterNames.encode(new org.apache.hadoop.mapreduce.Counters(status.getCounters()));
      float fraction = Float.isFinite(status.getProgress()) ? status.getProgress() : 0;
      String note = status.getStateString();
      link.send(Link.object("type", "progress", "fraction", fraction, "note", note, "counters", counters));
    }
    AMFeedback feedback = new AMFeedback();
    feedback.setTaskFound(true);
    return feedback;
  }

  @Override
  public boolean canCommit(TaskAttemptID id) throws IOException {
    awaitGrant(true);
    hasCommitted = true;
    return true;
  }

  @Override public void fatalError(TaskAttemptID id, String message, boolean fastFail) { fail(message); }
  @Override public void fsError(TaskAttemptID id, String message) { fail(message); }
  @Override public void shuffleError(TaskAttemptID id, String message) { fail(message); }
  @Override public void reportDiagnosticInfo(TaskAttemptID id, String trace) { System.err.println(trace); }

  // These serve scheduling, shuffling, skipping and preemption, none of which is Java's business here.
  @Override public void commitPending(TaskAttemptID id, TaskStatus status) {}
  @Override public void done(TaskAttemptID id) {}
  @Override public void preempted(TaskAttemptID id, TaskStatus status) {}
  @Override public void reportNextRecordRange(TaskAttemptID id, SortedRanges.Range range) {}
  @Override public void setCheckpointID(TaskID id, TaskCheckpointID checkpoint) {}
  @Override public TaskCheckpointID getCheckpointID(TaskID id) { return null; }
  @Override public JvmTask getTask(JvmContext context) { return null; }

  @Override
  public MapTaskCompletionEventsUpdate getMapCompletionEvents(JobID job, int from, int max, TaskAttemptID id) {
    return null;
  }

  @Override public long getProtocolVersion(String protocol, long version) { return versionID; }

  @Override
  public ProtocolSignature getProtocolSignature(String protocol, long version, int hash) {
    return new ProtocolSignature(versionID, null);
  }
}
