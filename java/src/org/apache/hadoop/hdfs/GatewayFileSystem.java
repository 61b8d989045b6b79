package org.apache.hadoop.hdfs;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.DelegateToFileSystem;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * Hadoop's own client, except that every address of this cluster leads to this machine's gateway, which is shown the
 * caller's credential. Paths keep their authority, and another cluster never sees the credential.
 */
public class GatewayFileSystem extends DistributedFileSystem {
  @Override
  void initDFSClient(URI uri, Configuration conf) throws IOException {
    URI gateway = URI.create(conf.get("howdah.gateway.uri"));
    if (!isThisCluster(DFSUtilClient.getNNAddress(uri), gateway, conf)) {
      super.initDFSClient(uri, conf);
      return;
    }
    String credential = Files.readString(Path.of(conf.get("howdah.gateway.credential.file")));
    UserGroupInformation caller = UserGroupInformation.createProxyUser(
        UserGroupInformation.getCurrentUser().getUserName(), UserGroupInformation.createRemoteUser(credential));
    try {
      caller.doAs((PrivilegedExceptionAction<Void>) () -> {
        super.initDFSClient(gateway, conf);
        return null;
      });
    } catch (InterruptedException e) {
      throw new InterruptedIOException(e.getMessage());
    }
  }

  private static boolean isThisCluster(InetSocketAddress named, URI gateway, Configuration conf) throws IOException {
    if (named.getPort() != gateway.getPort()) return false;
    InetAddress address = named.getAddress();
    if (address != null && (address.isLoopbackAddress() || address.isAnyLocalAddress())) return true;
    for (String host : conf.getTrimmedStrings("howdah.gateway.cluster.hosts")) {
      if (host.equalsIgnoreCase(named.getHostString()) || resolvesTo(host, address)) return true;
    }
    return address != null && NetworkInterface.getByInetAddress(address) != null;
  }

  private static boolean resolvesTo(String host, InetAddress address) {
    try {
      return Arrays.asList(InetAddress.getAllByName(host)).contains(address);
    } catch (UnknownHostException e) {
      return false;
    }
  }

  /** The same, for code that uses FileContext. */
  public static class ForFileContext extends DelegateToFileSystem {
    ForFileContext(URI uri, Configuration conf) throws IOException, URISyntaxException {
      super(uri, new GatewayFileSystem(), conf, "hdfs", true);
    }
  }
}
