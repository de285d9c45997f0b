import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.*;
import org.apache.hadoop.io.SequenceFile.CompressionType;
import org.apache.hadoop.io.SequenceFile.Writer;
import org.apache.hadoop.io.compress.*;
import org.apache.hadoop.util.ReflectionUtils;

/** Writes a SequenceFile of each stock type and each kind of compression into a folder. */
public class TypedFiles {
  static void write(String path, CompressionType type, Class<? extends CompressionCodec> codec,
      Writable... items) throws Exception {
    Configuration conf = new Configuration();
    SequenceFile.Metadata metadata = new SequenceFile.Metadata();
    metadata.set(new Text("made by"), new Text("a test"));
    try (Writer writer = SequenceFile.createWriter(conf, Writer.file(new Path(path)),
        Writer.keyClass(items[0].getClass()), Writer.valueClass(items[1].getClass()),
        Writer.compression(type, ReflectionUtils.newInstance(codec, conf)), Writer.metadata(metadata))) {
      for (int i = 0; i < items.length; i += 2) {
        writer.append(items[i], items[i + 1]);
        writer.sync();
      }
    }
  }

  public static void main(String[] args) throws Exception {
    write(args[0] + "/int-long", CompressionType.NONE, DefaultCodec.class,
        new IntWritable(-7), new LongWritable(Long.MIN_VALUE), new IntWritable(300), new LongWritable(5));
    write(args[0] + "/float-double", CompressionType.RECORD, GzipCodec.class,
        new FloatWritable(0.1f), new DoubleWritable(1e7), new FloatWritable(-1e-4f), new DoubleWritable(100),
        new FloatWritable(Float.NaN), new DoubleWritable(Double.NEGATIVE_INFINITY));
    write(args[0] + "/vint-vlong", CompressionType.BLOCK, Lz4Codec.class,
        new VIntWritable(-113), new VLongWritable(1L << 40), new VIntWritable(127), new VLongWritable(-1));
    write(args[0] + "/null-bytes", CompressionType.RECORD, SnappyCodec.class,
        NullWritable.get(), new BytesWritable(new byte[] {65, 0, -1}), NullWritable.get(), new BytesWritable());
    write(args[0] + "/boolean-byte", CompressionType.BLOCK, BZip2Codec.class,
        new BooleanWritable(true), new ByteWritable((byte) -2));
    write(args[0] + "/short-text", CompressionType.BLOCK, DefaultCodec.class,
        new ShortWritable((short) -300), new Text("é".repeat(100)));
    write(args[0] + "/text-null", CompressionType.RECORD, Lz4Codec.class, new Text("a\tb"), NullWritable.get());
  }
}
