# What the shell adds to Ruby. __commands, __run and __sleep are in C++.

class SystemExit < Exception
  attr_reader :status

  def initialize(status)
    super('exit')
    @status = status
  end
end

module Kernel
  def exit(status = 0)
    raise SystemExit.new(status == true ? 0 : status == false ? 1 : Integer(status))
  end
  alias quit exit

  def sleep(seconds)
    __sleep(Float(seconds))
    seconds.round
  end

  def import(*_classes); end
  alias java_import import

  def require(name)
    raise "tusk's shell has no libraries, so it cannot require '#{name}'" unless name.to_s == 'java'
  end
end

STARTKEY = 'STARTROW'
ENDKEY = ENDROW = 'STOPROW'

class Object
  # An option such as VERSIONS stands for its own name. The command checks that it knows it.
  def self.const_missing(name)
    text = name.to_s
    return text if text == text.upcase

    raise NameError, "uninitialized constant #{text}; tusk does not run Java, and has no such class"
  end
end

module Hbase
  class Table
    attr_reader :name

    def initialize(shell, name)
      @shell = shell
      @name = name
    end

    %i[append count delete deleteall describe disable drop enable flush get get_counter incr put scan
       snapshot].each do |command|
      define_method(command) { |*arguments| @shell.send(command, @name, *arguments) }
    end

    def to_s
      "Hbase::Table - #{@name}"
    end
    alias inspect to_s
  end

  # Leaves only what C++ can read without calling back.
  def self.plain(value)
    case value
    when nil, true, false, Integer, String then value
    when Array then value.map { |item| plain(item) }
    when Hash then value.keys.each_with_object({}) { |key, hash| hash[key.to_s] = plain(value[key]) }
    else value.to_s
    end
  end
end

__commands.each do |command|
  define_singleton_method(command) do |*arguments|
    outcome, result = __run(command, Hbase.plain(arguments))
    raise result if outcome == :failed

    outcome == :table ? Hbase::Table.new(self, result) : result
  end
end

# The Java classes that tutorials use. A filter's to_s is its text in the filter language.

class String
  def to_java_bytes
    self
  end

  def self.from_java_bytes(bytes)
    bytes
  end
end

module Bytes
  def self.toBytes(value)
    return value ? "\xff" : "\x00" if value == true || value == false
    return [value].pack(value.is_a?(Float) ? 'G' : 'q>') if value.is_a?(Numeric)

    value.to_s
  end

  def self.toString(bytes)
    bytes
  end

  def self.toInt(bytes)
    bytes.unpack1('l>')
  end

  def self.toLong(bytes)
    bytes.unpack1('q>')
  end
end

module Java
  # Goes into a filter without quotes.
  Word = Struct.new(:to_s)

  def self.enumeration(words)
    Module.new.tap do |choices|
      words.each { |name, text| choices.const_set(name, Word.new(text)) }
      choices.define_singleton_method(:valueOf) { |name| const_get(name) }
    end
  end

  def self.argument(value)
    case value
    when Array then value.map { |item| argument(item) }.join(', ')
    when String, Comparator, nil then "'#{value.to_s.gsub("'", "''")}'"
    else value.to_s
    end
  end

  class Comparator
    def initialize(operand)
      @operand = operand
    end

    def to_s
      "#{self.class::KIND}:#{@operand}"
    end
  end

  class Filter
    def initialize(*arguments)
      @arguments = arguments
      # Bare bytes after an operator are compared as they are.
      @arguments[-1] = BinaryComparator.new(arguments[-1]) if arguments[-2].is_a?(Word) && arguments[-1].is_a?(String)
    end

    def setFilterIfMissing(flag)
      @arguments[4] = flag
      self
    end

    def setLatestVersionOnly(flag)
      @arguments[4] ||= false
      @arguments[5] = flag
      self
    end

    def to_s
      "#{self.class.name}(#{Java.argument(@arguments)})"
    end
  end

  # Lets org.apache.hadoop.hbase.filter.PrefixFilter be written out.
  class Package < BasicObject
    def initialize(path)
      @path = path
    end

    def method_missing(name, *)
      path = "#{@path}.#{name}"
      return Package.new(path) unless ('A'..'Z').include?(name.to_s[0])
      return ::Object.const_get(name) if @path.start_with?('org.apache.hadoop.hbase') && CLASSES.include?(name)

      ::Kernel.raise ::NameError, "tusk does not run Java, and has no class #{path}"
    end
  end

  COMPARATORS = { BinaryComparator: 'binary', BinaryPrefixComparator: 'binaryprefix', LongComparator: 'long',
                  RegexStringComparator: 'regexstring', SubstringComparator: 'substring' }.freeze
  FILTERS = %i[ColumnCountGetFilter ColumnPaginationFilter ColumnPrefixFilter ColumnRangeFilter
               ColumnValueFilter DependentColumnFilter FamilyFilter FirstKeyOnlyFilter InclusiveStopFilter
               KeyOnlyFilter MultipleColumnPrefixFilter PageFilter PrefixFilter QualifierFilter RowFilter
               SingleColumnValueExcludeFilter SingleColumnValueFilter TimestampsFilter ValueFilter].freeze
  CLASSES = COMPARATORS.keys + FILTERS + %i[Bytes CompareFilter CompareOperator FilterList SkipFilter WhileMatchFilter]

  COMPARATORS.each { |name, kind| Object.const_set(name, Class.new(Comparator)).const_set(:KIND, kind) }
  FILTERS.each { |name| Object.const_set(name, Class.new(Filter)) }
end

%w[com java javax org].each { |root| define_singleton_method(root) { Java::Package.new(root) } }

CompareOperator = Java.enumeration(LESS: '<', LESS_OR_EQUAL: '<=', EQUAL: '=', NOT_EQUAL: '!=',
                                   GREATER_OR_EQUAL: '>=', GREATER: '>')

module CompareFilter
  CompareOp = CompareOperator
end

class FilterList
  Operator = Java.enumeration(MUST_PASS_ALL: ' AND ', MUST_PASS_ONE: ' OR ')

  def initialize(*filters)
    @joiner = filters[0].is_a?(Java::Word) ? filters.shift : Operator::MUST_PASS_ALL
    @filters = filters.flatten
  end

  def addFilter(filter)
    @filters.concat([filter].flatten)
    nil
  end

  def to_s
    @filters.map { |filter| "(#{filter})" }.join(@joiner.to_s)
  end
end

SkipFilter = Struct.new(:filter) { define_method(:to_s) { "SKIP (#{filter})" } }
WhileMatchFilter = Struct.new(:filter) { define_method(:to_s) { "WHILE (#{filter})" } }
