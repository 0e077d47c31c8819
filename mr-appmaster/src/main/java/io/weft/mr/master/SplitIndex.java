package io.weft.mr.master;

import com.google.common.net.InetAddresses;
import io.weft.mr.master.job.JobPlan.Split;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.io.WritableUtils;
import org.apache.hadoop.mapreduce.split.JobSplit.SplitMetaInfo;

/** Reads job.splitmetainfo, in which Hadoop's client says how large each split is and where. */
final class SplitIndex {
  static final String FILE_NAME = "job.splitmetainfo";

  private static final byte[] HEADER = "META-SPL".getBytes(StandardCharsets.US_ASCII);
  private static final int VERSION = 1;

  private SplitIndex() {}

  /**
   * @param ownHost shows whether this cluster's nodes go by name or by address
   */
  static List<Split> read(Path file, String ownHost) throws IOException {
    boolean byAddress = InetAddresses.isInetAddress(ownHost);
    Map<String, String> hosts = new HashMap<>();
    try (DataInputStream in =
        new DataInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
      if (!Arrays.equals(in.readNBytes(HEADER.length), HEADER)
          || WritableUtils.readVInt(in) != VERSION) {
        throw new IOException(file + " is not a split index of version " + VERSION + ".");
      }
      List<Split> splits = new ArrayList<>();
      for (int left = WritableUtils.readVInt(in); left > 0; left--) {
        SplitMetaInfo split = new SplitMetaInfo();
        split.readFields(in);
        List<String> locations =
            Arrays.stream(split.getLocations())
                .map(name -> hosts.computeIfAbsent(name, host -> byAddress ? address(host) : host))
                .distinct()
                .toList();
        splits.add(
            new Split(split.getStartOffset(), Math.max(0, split.getInputDataLength()), locations));
      }
      return splits;
    }
  }

  private static String address(String host) {
    try {
      return InetAddress.getByName(host).getHostAddress();
    } catch (UnknownHostException e) {
      return host;
    }
  }
}
