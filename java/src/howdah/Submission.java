package howdah;

import com.google.gson.JsonObject;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobSubmissionFiles;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.TaskType;
import org.apache.hadoop.mapreduce.split.JobSplit.TaskSplitMetaInfo;
import org.apache.hadoop.mapreduce.split.SplitMetaInfoReader;
import org.apache.hadoop.mapreduce.task.JobContextImpl;
import org.apache.hadoop.security.Credentials;

/** Describes a job that Hadoop's client has staged, so that Howdah need read none of Hadoop's files. */
final class Submission {
  private final JobConf conf = new JobConf(false);
  private final List<String> classPath = new ArrayList<>();

  private Submission() {}

  static JsonObject describe(JobID id, FileSystem fs, Path directory, Credentials secrets) throws IOException {
    Submission job = new Submission();
    JobConf conf = job.conf;
    conf.addResource(fs.open(JobSubmissionFiles.getJobConfPath(directory)), MRJobConfig.JOB_CONF_FILE);
    List<JsonObject> splits = new ArrayList<>();
    for (TaskSplitMetaInfo split : SplitMetaInfoReader.readSplitMetaInfo(id, fs, conf, directory)) {
      splits.add(Link.object(
          "offset", split.getStartOffset(), "bytes", split.getInputDataLength(),
          "hosts", Arrays.asList(split.getLocations())));
    }
    return Link.object(
        "jobId", id,
        "directory", directory.toUri().getPath(),
        "jar", conf.getJar() == null ? "" : conf.getJar(),
        "properties", job.chosenProperties(),
        "splits", splits,
        "reducers", conf.getNumReduceTasks(),
        "map", job.jvmOf(TaskType.MAP),
        "reduce", job.jvmOf(TaskType.REDUCE),
        "files", job.cached(JobContextImpl.getCacheFiles(conf), JobContextImpl.getFileClassPaths(conf)),
        "archives", job.cached(JobContextImpl.getCacheArchives(conf), JobContextImpl.getArchiveClassPaths(conf)),
        "classPath", job.classPath,
        "secrets", Base64.getEncoder().encodeToString(WritableUtils.toByteArray(secrets)));
  }

  /** Under their current names and expanded, without Hadoop's defaults. */
  private JsonObject chosenProperties() {
    JsonObject chosen = new JsonObject();
    for (Map.Entry<String, String> entry : conf) {
      String[] sources = conf.getPropertySources(entry.getKey());
      if (sources != null && !sources[0].endsWith("-default.xml") && !JobConf.isDeprecated(entry.getKey())) {
        chosen.addProperty(entry.getKey(), conf.get(entry.getKey(), ""));
      }
    }
    return chosen;
  }

  private JsonObject jvmOf(TaskType type) {
    return Link.object("options", conf.getTaskJavaOpts(type), "memoryMib", conf.getMemoryRequired(type));
  }

  /** Each as `uri#name`. */
  private List<String> cached(URI[] uris, Path[] onClassPath) throws IOException {
    List<String> sources = new ArrayList<>();
    for (URI uri : uris == null ? new URI[0] : uris) {
      Path named = new Path(uri.getScheme(), uri.getAuthority(), uri.getPath());
      FileSystem fs = named.getFileSystem(conf);
      List<Path> paths = new ArrayList<>();
      if (!named.getName().equals("*")) paths.add(fs.makeQualified(named));
      else for (FileStatus file : fs.listStatus(named.getParent())) paths.add(file.getPath());
      for (Path path : paths) {
        String name = uri.getFragment() == null ? path.getName() : uri.getFragment();
        sources.add(path + "#" + name);
        for (Path entry : onClassPath == null ? new Path[0] : onClassPath) {
          if (entry.toUri().getPath().equals(path.toUri().getPath())) classPath.add(name);
        }
      }
    }
    return sources;
  }
}
