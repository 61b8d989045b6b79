import java.io.IOException;
import java.net.URI;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileSystemContractBaseTest;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.contract.*;
import org.junit.jupiter.api.BeforeEach;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/**
 * Runs the contract suites that HDFS itself is held to, against the file system at a URI, and prints one line for each
 * test. Usage: Contracts URI [SUITE...]
 */
public class Contracts {
  private static final String[] PROMISES = {
    "test.root-tests-enabled", "is-case-sensitive", "supports-append", "supports-atomic-directory-delete",
    "supports-atomic-rename", "supports-block-locality", "supports-concat", "supports-seek", "rejects-seek-past-eof",
    "supports-strict-exceptions", "supports-unix-permissions", "rename-returns-false-if-dest-exists",
    "rename-returns-false-if-source-missing", "supports-settimes", "supports-getfilestatus", "supports-file-reference",
    "supports-content-check", "supports-unbuffer", "supports-hflush", "supports-hsync",
  };

  private static URI uri;

  static class Hdfs extends AbstractFSContract {
    Hdfs(Configuration conf) {
      super(conf);
      for (String promise : PROMISES) conf.setBoolean("fs.contract." + promise, true);
      conf.setInt("fs.contract.test.random-seek-count", 500);
    }

    @Override public FileSystem getTestFileSystem() throws IOException { return FileSystem.get(uri, getConf()); }
    @Override public String getScheme() { return uri.getScheme(); }
    @Override public Path getTestPath() { return new Path("/test"); }
  }

  public static class Append extends AbstractContractAppendTest { protected Hdfs createContract(Configuration c) { return new Hdfs(c); } }
  public static class BulkDelete extends AbstractContractBulkDeleteTest { protected Hdfs createContract(Configuration c) { return new Hdfs(c); } }
  public static class Concat extends AbstractContractConcatTest { protected Hdfs createContract(Configuration c) { return new Hdfs(c); } }
  public static class ContentSummary extends AbstractContractContentSummaryTest { protected Hdfs createContract(Configuration c) { return new Hdfs(c); } }
  public static class Create extends AbstractContractCreateTest { protected Hdfs createContract(Configuration c) { return new Hdfs(c); } }
  public static class Delete extends AbstractContractDeleteTest { protected Hdfs createContract(Configuration c) { return new Hdfs(c); } }
  public static class GetFileStatus extends AbstractContractGetFileStatusTest { protected Hdfs createContract(Configuration c) { return new Hdfs(c); } }
  public static class LeaseRecovery extends AbstractContractLeaseRecoveryTest { protected Hdfs createContract(Configuration c) { return new Hdfs(c); } }
  public static class Mkdir extends AbstractContractMkdirTest { protected Hdfs createContract(Configuration c) { return new Hdfs(c); } }
  public static class Open extends AbstractContractOpenTest { protected Hdfs createContract(Configuration c) { return new Hdfs(c); } }
  public static class PathHandle extends AbstractContractPathHandleTest { protected Hdfs createContract(Configuration c) { return new Hdfs(c); } }
  public static class Rename extends AbstractContractRenameTest { protected Hdfs createContract(Configuration c) { return new Hdfs(c); } }
  public static class RootDirectory extends AbstractContractRootDirectoryTest { protected Hdfs createContract(Configuration c) { return new Hdfs(c); } }
  public static class SafeMode extends AbstractContractSafeModeTest { protected Hdfs createContract(Configuration c) { return new Hdfs(c); } }
  public static class Seek extends AbstractContractSeekTest { protected Hdfs createContract(Configuration c) { return new Hdfs(c); } }
  public static class SetTimes extends AbstractContractSetTimesTest { protected Hdfs createContract(Configuration c) { return new Hdfs(c); } }
  public static class Unbuffer extends AbstractContractUnbufferTest { protected Hdfs createContract(Configuration c) { return new Hdfs(c); } }

  public static class VectoredRead extends AbstractContractVectoredReadTest {
    public VectoredRead(String bufferType) { super(bufferType); }
    protected Hdfs createContract(Configuration c) { return new Hdfs(c); }
  }

  public static class MultipartUploader extends AbstractContractMultipartUploaderTest {
    protected Hdfs createContract(Configuration c) { return new Hdfs(c); }
    protected int partSizeInBytes() { return 1024; }
    protected boolean finalizeConsumesUploadIdImmediately() { return true; }
    protected boolean supportsConcurrentUploadsToSamePath() { return true; }
  }

  public static class Basics extends FileSystemContractBaseTest {
    @BeforeEach
    public void connect() throws IOException {
      Configuration conf = new Configuration();
      conf.set("fs.permissions.umask-mode", TEST_UMASK);
      fs = FileSystem.newInstance(uri, conf);
    }
  }

  public static void main(String[] args) {
    uri = URI.create(args[0]);
    var request = LauncherDiscoveryRequestBuilder.request();
    for (Class<?> suite : Contracts.class.getClasses()) {
      boolean isWanted = args.length == 1 || Arrays.asList(args).contains(suite.getSimpleName());
      if (isWanted) request.selectors(DiscoverySelectors.selectClass(suite));
    }
    LauncherFactory.create().execute(request.build(), new TestExecutionListener() {
      @Override
      public void executionSkipped(TestIdentifier test, String reason) {
        print("skipped", test, reason);
      }

      @Override
      public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        String outcome = switch (result.getStatus()) {
          case SUCCESSFUL -> "passed";
          case ABORTED -> "skipped";
          case FAILED -> "failed";
        };
        if (test.isTest() || outcome.equals("failed")) print(outcome, test, result.getThrowable().map(String::valueOf).orElse(""));
      }
    });
    System.exit(0);
  }

  private static void print(String outcome, TestIdentifier test, String reason) {
    String name = test.getSource().orElse(null) instanceof MethodSource method
        ? method.getJavaClass().getSimpleName() + "." + method.getMethodName()
        : test.getDisplayName();
    System.out.println(String.join("\t", outcome, name, reason.lines().findFirst().orElse("")));
  }
}
