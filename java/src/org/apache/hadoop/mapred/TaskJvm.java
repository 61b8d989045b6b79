package org.apache.hadoop.mapred;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import howdah.AttemptClassLoader;
import howdah.Link;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.MRJobConfig;
import org.apache.hadoop.mapreduce.counters.Limits;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.StringUtils;

/** Runs the attempts of one job, one at a time. It is in Hadoop's package because parts of Task are private to that. */
public final class TaskJvm {
  /** Old attempts' classes cannot always be unloaded. */
  private static final int MAX_CLASSES = 30_000;

  private TaskJvm() {}

  /** Any failure is the end of this JVM: its parent kills it. */
  public static void main(String[] args) throws IOException {
    Link link = new Link(new FileInputStream("/proc/self/fd/3"), new FileOutputStream("/proc/self/fd/4"));
    Umbilical umbilical = new Umbilical(link);
    Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> {
      thrown.printStackTrace();
      if (thrown instanceof Error) umbilical.fail(StringUtils.stringifyException(thrown));
    });
    try {
      JobConf job = new JobConf(false);
      job.addResource(new Path(MRJobConfig.JOB_CONF_FILE));
      Limits.init(job);
      UserGroupInformation.setConfiguration(job);
      for (;;) {
        serve(link.receive(), new JobConf(job), umbilical);
        link.send(Link.object("type", "done", "reusable", isReusable()));
      }
    } catch (Throwable thrown) {
      thrown.printStackTrace();
      umbilical.fail(StringUtils.stringifyException(thrown));
    }
  }

  private static void serve(JsonObject request, JobConf conf, Umbilical umbilical) throws Exception {
    List<URL> classPath = new ArrayList<>();
    for (JsonElement path : request.getAsJsonArray("classPath")) {
      classPath.add(new File(path.getAsString()).toURI().toURL());
    }
    Properties systemProperties = (Properties) System.getProperties().clone();
    // Hadoop caches file systems by user, so each attempt gets its own, with its own credential.
    UserGroupInformation user = UserGroupInformation.createRemoteUser(request.get("user").getAsString());
    UserGroupInformation.setLoginUser(user);
    FileSystem.clearStatistics();

    AttemptClassLoader loader = new AttemptClassLoader(classPath.toArray(new URL[0]));
    Thread.currentThread().setContextClassLoader(loader);
    conf.setClassLoader(loader);
    new Attempt(request, conf, umbilical).run();
    FileSystem.closeAllForUGI(user);
    loader.close();
    System.setProperties(systemProperties);
  }

  /** Not if the job has left a thread running, or holds on to memory that the next attempt may need. */
  private static boolean isReusable() {
    Thread[] threads = new Thread[2 * Thread.activeCount()];
    for (int i = Thread.enumerate(threads) - 1; i >= 0; i--) {
      if (!threads[i].isDaemon() && threads[i] != Thread.currentThread()) return false;
    }
    if (ManagementFactory.getClassLoadingMXBean().getLoadedClassCount() > MAX_CLASSES) return false;
    if (holdsMuch()) System.gc();
    return !holdsMuch();
  }

  private static boolean holdsMuch() {
    Runtime jvm = Runtime.getRuntime();
    return jvm.totalMemory() - jvm.freeMemory() > jvm.maxMemory() / 6;
  }
}
