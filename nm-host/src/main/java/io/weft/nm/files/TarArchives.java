package io.weft.nm.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.CountingInputStream;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.compressors.CompressorException;
import org.apache.commons.compress.compressors.CompressorStreamFactory;

/** Reads what {@code tar -xf} reads, and like it tells the compression from the content. */
final class TarArchives {
  private static final int BUFFER_BYTES = 64 << 10;
  private static final int RECORD_BYTES = 512;
  private static final int MAX_PADDING_BYTES = 1 << 20;

  /** Twice what {@code xz -9} needs. */
  private static final int MAX_DECODER_KIB = 130 << 10;

  private TarArchives() {}

  static void unpack(InputStream archive, FetchedTree tree) throws IOException {
    try (CountingInputStream plain = new CountingInputStream(decompressed(archive));
        TarArchiveInputStream tar = new TarArchiveInputStream(plain, RECORD_BYTES, UTF_8.name())) {
      for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
        add(entry, tar, tree);
      }
      // The library takes less than a whole header for the end of the archive.
      if (plain.getCount() == 0 || plain.getCount() % RECORD_BYTES != 0) {
        throw new EOFException();
      }
      // A compressed stream's checksum comes after the padding.
      plain.readNBytes(MAX_PADDING_BYTES);
    } catch (EOFException e) {
      throw new IOException("it is cut short, or is not a tar archive", e);
    } catch (CompressorException e) {
      throw new IOException("it cannot be decompressed. Use gzip, bzip2, xz or zstd", e);
    }
  }

  private static InputStream decompressed(InputStream archive)
      throws IOException, CompressorException {
    InputStream in = new BufferedInputStream(archive, BUFFER_BYTES);
    in.mark(RECORD_BYTES);
    byte[] start = in.readNBytes(RECORD_BYTES);
    in.reset();
    // A plain archive starts with a file's name, which may look like a compression's signature.
    if (TarArchiveInputStream.matches(start, start.length)) {
      return in;
    }
    String compression;
    try {
      compression = CompressorStreamFactory.detect(in);
    } catch (CompressorException none) {
      return in;
    }
    // The library's gzip refuses the zeros that BSD's tar writes after it.
    return compression.equals(CompressorStreamFactory.GZIP)
        ? new GZIPInputStream(in, BUFFER_BYTES)
        : new CompressorStreamFactory(true, MAX_DECODER_KIB)
            .createCompressorInputStream(compression, in);
  }

  private static void add(TarArchiveEntry entry, InputStream content, FetchedTree tree)
      throws IOException {
    String name = entry.getName();
    if (!entry.isCheckSumOK()) {
      throw new IOException("it is damaged, or is not a tar archive");
    } else if (entry.isDirectory()) {
      tree.addFolder(name);
    } else if (entry.isSymbolicLink()) {
      tree.addSymbolicLink(name, entry.getLinkName());
    } else if (entry.isLink()) {
      tree.addHardLink(name, entry.getLinkName());
    } else if (!entry.isFIFO() && !entry.isBlockDevice() && !entry.isCharacterDevice()) {
      tree.addFile(name, content, entry.getLastModifiedTime());
    }
  }
}
