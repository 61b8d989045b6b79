import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.security.PrivilegedExceptionAction;
import java.util.*;
import java.util.zip.CRC32C;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.*;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.protocol.*;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;

/** What the contract tests leave out. Each line of input is a story's name and arguments, and it is answered "done". */
public class Stories {
  static final int MIB = 1 << 20;
  static final byte[] DATA = new byte[6 * MIB + 123];
  static DistributedFileSystem fs;
  static Path file;

  static void readsAFileThatIsBeingWritten() throws Exception {
    try (FSDataOutputStream out = create(fs)) {
      int written = 0;
      // Within a chunk, at its end, at the end of a whole packet, and across a block's end.
      for (int length : new int[] {1, 2, 512, 700, 1024, 1024 + 65024, MIB, MIB + 1, 3 * MIB + 7}) {
        out.write(DATA, written, length - written);
        if (length % 2 == 0) out.hflush();
        else out.hsync();
        expectContent(written = length);
      }
      expect(false, fs.isFileClosed(file));
    }
    expect(3L * MIB + 7, fs.getFileStatus(file).getLen());
  }

  static void appendsAtReplicationThree() throws Exception {
    create(fs).close();
    int written = 0;
    for (int length : new int[] {10, 10, 100, 512, 5000, MIB, MIB + 3, 3 * MIB}) {
      try (FSDataOutputStream out = fs.append(file)) {
        int half = (length - written) / 2;
        out.write(DATA, written, half);
        if (half > 0) out.hflush();
        out.write(DATA, written + half, length - written - half);
      }
      expectContent(written = length);
    }
    expect((short) 3, fs.getFileStatus(file).getReplication());
    for (BlockLocation block : fs.getFileBlockLocations(file, 0, written)) {
      expect(Set.of("worker-1", "worker-2", "worker-3"), Set.of(block.getHosts()));
    }
  }

  static void appendsInANewBlock() throws Exception {
    write(fs, 100);
    try (FSDataOutputStream out = fs.append(file, EnumSet.of(CreateFlag.APPEND, CreateFlag.NEW_BLOCK), 4096, null)) {
      out.write(DATA, 100, 900);
    }
    expectContent(1000);
    expect(2, fs.getFileBlockLocations(file, 0, 1000).length);
  }

  static void recoversALeaseWithAllThatWasFlushed() throws Exception {
    FSDataOutputStream out = create(client());
    out.write(DATA, 0, MIB + 700);
    out.hflush();
    expectFailure(AlreadyBeingCreatedException.class, () -> fs.append(file));
    expect(true, fs.recoverLease(file));
    expectContent(MIB + 700);
    out.write(DATA, 0, 100);
    expectFailure(IOException.class, out::close);
    expectContent(MIB + 700);
  }

  static void truncatesAndAppendsAgain() throws Exception {
    write(fs, 2 * MIB + 5);
    expect(true, fs.truncate(file, MIB + 100));
    expectContent(MIB + 100);
    try (FSDataOutputStream out = fs.append(file)) {
      out.write(DATA, MIB + 100, 1000);
    }
    expectContent(MIB + 1100);
  }

  static void takesAnyKindOfChecksum() throws Exception {
    for (String kind : List.of("CRC32 512", "CRC32C 4096", "CRC32 64", "NULL 512")) {
      String[] words = kind.split(" ");
      try (FSDataOutputStream out = create(client("dfs.checksum.type", words[0], "dfs.bytes-per-checksum", words[1]))) {
        out.write(DATA, 0, 1000);
        out.hflush();
        out.write(DATA, 1000, 2 * MIB);
      }
      expectContent(1000 + 2 * MIB);
    }
  }

  static void givesTheCrcOfAFileAndOfItsStart() throws Exception {
    write(fs, 2 * MIB + 5);
    FileSystem composite = client("dfs.checksum.combine.mode", "COMPOSITE_CRC");
    for (int length : new int[] {2 * MIB + 5, MIB + 700}) {
      CRC32C crc = new CRC32C();
      crc.update(DATA, 0, length);
      expect((int) crc.getValue(), ByteBuffer.wrap(composite.getFileChecksum(file, length).getBytes()).getInt());
    }
  }

  static void enforcesQuotas() throws Exception {
    Path directory = file;
    fs.mkdirs(directory);
    fs.setQuota(directory, 2, HdfsConstants.QUOTA_DONT_SET);
    fs.setQuota(directory, HdfsConstants.QUOTA_DONT_SET, 100);
    QuotaUsage usage = fs.getQuotaUsage(directory);
    expect(List.of(2L, 100L, 1L), List.of(usage.getQuota(), usage.getSpaceQuota(), usage.getFileAndDirectoryCount()));
    file = new Path(directory, "first");
    expectFailure(DSQuotaExceededException.class, () -> write(fs, 10));
    expectFailure(NSQuotaExceededException.class, () -> fs.mkdirs(new Path(directory, "second")));
    fs.setQuota(directory, HdfsConstants.QUOTA_RESET, HdfsConstants.QUOTA_RESET);
    expect(-1L, fs.getContentSummary(directory).getQuota());
  }

  static void renamesInBothWays() throws Exception {
    Path other = file.suffix("-other");
    write(fs, 10);
    fs.create(other).close();
    expect(false, fs.rename(file, other));
    expectFailure(FileAlreadyExistsException.class, () -> fs.rename(file, other, Options.Rename.NONE));
    fs.rename(file, other, Options.Rename.OVERWRITE);
    expectFailure(FileNotFoundException.class, () -> fs.rename(file, other, Options.Rename.OVERWRITE));
    expect(10L, fs.getFileStatus(other).getLen());
  }

  static void actsForTheUserWhomTheOwnerNames() throws Exception {
    write(fs, 10);
    fs.setPermission(file, new FsPermission("600"));
    UserGroupInformation guest = UserGroupInformation.createRemoteUser("guest");
    // With a token, the client opens with SASL.
    guest.addToken(new Token<>());
    FileSystem guests = guest.doAs((PrivilegedExceptionAction<FileSystem>) Stories::client);
    expect(10L, guests.getFileStatus(file).getLen());
    expectFailure(AccessControlException.class, () -> guests.open(file));
  }

  static void refusesAnUnknownCallAndGoesOn() throws Exception {
    expectFailure(org.apache.hadoop.ipc.RpcNoSuchMethodException.class, () -> fs.allowSnapshot(new Path("/")));
    expect(3, fs.getDataNodeStats().length);
    expect(false, fs.listCorruptFileBlocks(new Path("/")).hasNext());
  }

  static void writesAndReadsAt(String uri) throws Exception {
    fs = (DistributedFileSystem) FileSystem.newInstance(URI.create(uri), new Configuration());
    write(fs, 2 * MIB);
    expectContent(2 * MIB);
  }

  static void writesOnWhenADataNodeDies(String pid) throws Exception {
    try (FSDataOutputStream out = create(fs)) {
      out.write(DATA, 0, MIB + 5000);
      out.hflush();
      out.write(DATA, MIB + 5000, 200_000);
      ProcessHandle.of(Long.parseLong(pid)).orElseThrow().destroyForcibly();
      out.write(DATA, MIB + 205_000, DATA.length - MIB - 205_000);
    }
    expectContent(DATA.length);
  }

  public static void main(String[] args) throws Exception {
    new Random(1).nextBytes(DATA);
    DistributedFileSystem shared = client();
    for (Scanner input = new Scanner(System.in); input.hasNextLine(); ) {
      String[] words = input.nextLine().split("\t");
      fs = shared;
      file = new Path("/" + words[0]);
      if (words.length == 1) Stories.class.getDeclaredMethod(words[0]).invoke(null);
      else Stories.class.getDeclaredMethod(words[0], String.class).invoke(null, words[1]);
      System.out.println("done");
    }
  }

  static DistributedFileSystem client(String... settings) throws IOException {
    Configuration conf = new Configuration();
    for (int index = 0; index < settings.length; index += 2) conf.set(settings[index], settings[index + 1]);
    return (DistributedFileSystem) FileSystem.newInstance(conf);
  }

  static FSDataOutputStream create(FileSystem writer) throws IOException {
    return writer.create(file, true, 4096, (short) 3, MIB);
  }

  static void write(FileSystem writer, int length) throws IOException {
    try (FSDataOutputStream out = create(writer)) {
      out.write(DATA, 0, length);
    }
  }

  static void expectContent(int length) throws IOException {
    try (FSDataInputStream in = fs.open(file)) {
      byte[] content = in.readAllBytes();
      expect(length, content.length);
      expect(-1, Arrays.mismatch(content, 0, length, DATA, 0, length));
    }
  }

  static void expect(Object expected, Object actual) {
    if (!expected.equals(actual)) throw new AssertionError("Expected " + expected + ", but got " + actual);
  }

  interface Action {
    void run() throws IOException;
  }

  static void expectFailure(Class<? extends IOException> expected, Action action) {
    try {
      action.run();
    } catch (IOException error) {
      IOException cause = error instanceof RemoteException remote ? remote.unwrapRemoteException() : error;
      if (expected.isInstance(cause)) return;
      throw new AssertionError("Expected " + expected, error);
    }
    throw new AssertionError("Expected " + expected + ", but nothing failed");
  }
}
