package howdah;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.yarn.util.ResourceCalculatorProcessTree;

/** Feeds the counters of CPU time and memory. Hadoop's own class reads all of /proc each time. */
public final class OwnUsage extends ResourceCalculatorProcessTree {
  public OwnUsage(String pid) {
    super(pid);
  }

  @Override
  public long getCumulativeCpuTime() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis();
  }

  @Override public long getRssMemorySize(int olderThanAge) { return bytes("VmRSS:"); }
  @Override public long getVirtualMemorySize(int olderThanAge) { return bytes("VmSize:"); }
  @Override public void updateProcessTree() {}
  @Override public String getProcessTreeDump() { return ""; }
  @Override public boolean checkPidPgrpidForMatch() { return true; }

  private static long bytes(String label) {
    try {
      String status = Files.readString(Path.of("/proc/self/status"));
      int start = status.indexOf(label) + label.length();
      return 1024 * Long.parseLong(status.substring(start, status.indexOf("kB", start)).strip());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
