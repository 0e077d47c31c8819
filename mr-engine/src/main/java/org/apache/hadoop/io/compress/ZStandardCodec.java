package org.apache.hadoop.io.compress;

import com.github.luben.zstd.util.Native;
import com.github.luben.zstd.util.ZstdVersion;
import io.weft.mr.zstd.ZstdCompressor;
import io.weft.mr.zstd.ZstdDecompressor;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.apache.hadoop.conf.Configurable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeys;

/**
 * Takes the place of Hadoop's class, which works only with Hadoop's native library. Jobs and
 * SequenceFiles name the codec, so this has that name and those public methods, and weft.jar comes
 * before Hadoop on the class path. Every job makes one, so that must not load zstd itself.
 */
public class ZStandardCodec implements Configurable, DirectDecompressionCodec {
  private static final int DEFAULT_BUFFER_BYTES = 64 << 10;

  private Configuration configuration = new Configuration(false);

  public static void checkNativeCodeLoaded() {
    Native.load();
  }

  public static boolean isNativeCodeLoaded() {
    try {
      checkNativeCodeLoaded();
      return true;
    } catch (LinkageError unsupportedPlatform) {
      return false;
    }
  }

  public static String getLibraryName() {
    return "zstd-jni " + ZstdVersion.VERSION;
  }

  public static int getCompressionLevel(Configuration configuration) {
    return ZstdCompressor.level(configuration);
  }

  public static int getCompressionBufferSize(Configuration configuration) {
    int bytes =
        configuration.getInt(CommonConfigurationKeys.IO_COMPRESSION_CODEC_ZSTD_BUFFER_SIZE_KEY, 0);
    return bytes > 0 ? bytes : DEFAULT_BUFFER_BYTES;
  }

  public static int getDecompressionBufferSize(Configuration configuration) {
    return getCompressionBufferSize(configuration);
  }

  @Override
  public void setConf(Configuration configuration) {
    this.configuration = configuration;
  }

  @Override
  public Configuration getConf() {
    return configuration;
  }

  @Override
  public String getDefaultExtension() {
    return CodecConstants.ZSTANDARD_CODEC_EXTENSION;
  }

  @Override
  public Class<? extends Compressor> getCompressorType() {
    return ZstdCompressor.class;
  }

  @Override
  public Compressor createCompressor() {
    return new ZstdCompressor(
        getCompressionLevel(configuration), getCompressionBufferSize(configuration));
  }

  @Override
  public CompressionOutputStream createOutputStream(OutputStream out) throws IOException {
    return Util.createOutputStreamWithCodecPool(this, configuration, out);
  }

  @Override
  public CompressionOutputStream createOutputStream(OutputStream out, Compressor compressor)
      throws IOException {
    return new CompressorStream(out, compressor, getCompressionBufferSize(configuration));
  }

  @Override
  public Class<? extends Decompressor> getDecompressorType() {
    return ZstdDecompressor.class;
  }

  @Override
  public Decompressor createDecompressor() {
    return new ZstdDecompressor(getDecompressionBufferSize(configuration));
  }

  @Override
  public DirectDecompressor createDirectDecompressor() {
    return new ZstdDecompressor(getDecompressionBufferSize(configuration));
  }

  @Override
  public CompressionInputStream createInputStream(InputStream in) throws IOException {
    return Util.createInputStreamWithCodecPool(this, configuration, in);
  }

  @Override
  public CompressionInputStream createInputStream(InputStream in, Decompressor decompressor)
      throws IOException {
    return new DecompressorStream(in, decompressor, getDecompressionBufferSize(configuration));
  }
}
