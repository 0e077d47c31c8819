package io.weft.rm.store;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.protobuf.InvalidProtocolBufferException;
import io.weft.common.errors.WeftException;
import io.weft.common.security.PrivateFiles;
import io.weft.proto.BackupHeader;
import io.weft.proto.BackupRecord;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A line that names the kind of file, a header, and the records, each after its length. */
record BackupFile(BackupHeader header, List<BackupRecord> records) {
  private static final byte[] MAGIC = "weft store backup\n".getBytes(US_ASCII);

  static BackupFile read(Path file) {
    try (InputStream in = new BufferedInputStream(Files.newInputStream(file))) {
      if (!hasMagic(in)) {
        throw WeftException.invalidRequest(file + " was not made by 'weft store export'.");
      }
      BackupHeader header = BackupHeader.parseDelimitedFrom(in);
      if (header == null || header.getStore().getFormat() < HeaderZnode.FORMAT) {
        throw damaged(file);
      }
      if (header.getStore().getFormat() > HeaderZnode.FORMAT) {
        throw WeftException.invalidRequest(
            "%s has format %d, and this weft reads format %d. Run a newer weft."
                .formatted(file, header.getStore().getFormat(), HeaderZnode.FORMAT));
      }
      List<BackupRecord> records = new ArrayList<>();
      for (BackupRecord next; (next = BackupRecord.parseDelimitedFrom(in)) != null; ) {
        records.add(next);
      }
      if (records.size() != header.getRecords()) {
        throw damaged(file);
      }
      return new BackupFile(header, records);
    } catch (InvalidProtocolBufferException e) {
      throw damaged(file);
    } catch (NoSuchFileException e) {
      throw WeftException.invalidRequest(file + " does not exist.");
    } catch (IOException e) {
      throw WeftException.invalidRequest("Cannot read " + file + " (" + e + ").");
    }
  }

  static WeftException damaged(Path file) {
    return WeftException.invalidRequest(
        file + " is cut short or damaged, so nothing was restored. Use another export.");
  }

  /**
   * Whole or not at all, and for its owner only. It replaces an earlier export, but nothing else.
   */
  void writeTo(Path file) {
    try {
      requireReplaceable(file);
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      out.write(MAGIC);
      header.writeDelimitedTo(out);
      for (BackupRecord record : records) {
        record.writeDelimitedTo(out);
      }
      PrivateFiles.replace(file, out.toByteArray());
    } catch (IOException e) {
      throw WeftException.invalidRequest("Cannot write " + file + " (" + e + ").");
    }
  }

  private static void requireReplaceable(Path file) throws IOException {
    if (Files.exists(file) && !(Files.isRegularFile(file) && isExportOrEmpty(file))) {
      throw WeftException.invalidRequest(
          file + " exists, and is not an earlier export. Name another file.");
    }
  }

  private static boolean isExportOrEmpty(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return Files.size(file) == 0 || hasMagic(in);
    }
  }

  private static boolean hasMagic(InputStream in) throws IOException {
    return Arrays.equals(in.readNBytes(MAGIC.length), MAGIC);
  }
}
