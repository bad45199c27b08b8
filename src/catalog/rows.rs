//! The rows of `queries/<language>/apis.toml`. `queries/README.md` describes the notation.

use serde::Deserialize;

/// Where a call takes something: `self`, `2`, `3|dir`, `|dir`, or `1.dir` for a field of an options
/// object.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum Slot {
    Receiver,
    Argument { position: Option<usize>, keyword: Option<String> },
    Option { position: usize, field: String },
}

impl Slot {
    pub const FIRST: Self = Self::Argument { position: Some(0), keyword: None };

    /// The same slot, in a call that has so many other arguments first.
    pub fn shifted(&self, by: usize) -> std::borrow::Cow<'_, Self> {
        let mut slot = std::borrow::Cow::Borrowed(self);
        if by > 0
            && let Self::Argument { position: Some(position), .. } | Self::Option { position, .. } =
                slot.to_mut()
        {
            *position += by;
        }
        slot
    }

    fn first() -> Self {
        Self::FIRST
    }
}

impl TryFrom<String> for Slot {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let index = |digits: &str| {
            digits.parse::<usize>().ok().and_then(|position| position.checked_sub(1))
        };
        let slot = if text == "self" {
            Some(Self::Receiver)
        } else if let Some((position, field)) = text.split_once('.') {
            index(position).map(|position| Self::Option { position, field: field.to_owned() })
        } else if let Some((position, keyword)) = text.split_once('|') {
            Some(Self::Argument { position: index(position), keyword: Some(keyword.to_owned()) })
        } else {
            index(&text).map(|position| Self::Argument { position: Some(position), keyword: None })
        };
        slot.ok_or_else(|| format!("bad slot `{text}`"))
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Row {
    pub names: Vec<String>,
    pub role: Role,
    /// What a file must spell to use the row, where that is not each name's last part.
    #[serde(default)]
    pub needles: Vec<String>,
    /// The needles count only in a file that has one of these words too.
    #[serde(default)]
    pub needles_with: Vec<String>,
    /// Text before or after a needle that shows it to be a variable, not the API.
    #[serde(default)]
    pub not_after: Vec<String>,
    #[serde(default)]
    pub not_before: Vec<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case", rename_all_fields = "kebab-case")]
pub enum Role {
    Mint(Box<Mint>),
    /// Collects the options of a mint that one of its methods makes.
    Builder,
    /// Stops a guard from cleaning up. With `flag`, only when given `true`.
    Defeat {
        #[serde(default = "Slot::first")]
        of: Slot,
        #[serde(default)]
        flag: bool,
    },
    /// A function that returns the shared root.
    Root,
    /// A function that returns the shared root when it is given this key.
    RootByKey(String),
    /// The shared root as a constant.
    RootConstant,
    /// The environment as an object.
    Environment,
    EnvironmentGet {
        key: Slot,
        default: Option<Slot>,
    },
    EnvironmentSet,
    WorkingDirectory,
    Separator,
    /// Joins its arguments, after its receiver if it is a `method`. With `resets`, an absolute part
    /// discards the rest.
    Joiner {
        #[serde(default)]
        resets: bool,
        #[serde(default)]
        method: bool,
        /// With fewer arguments than this, it is another function of the same name.
        #[serde(default)]
        least: usize,
    },
    /// Adds its arguments to the end of its receiver, with nothing between.
    Appender,
    Parent(Slot),
    /// Gives back a path beside the one that it was given.
    Sibling(Slot),
    /// Gives back what it was given.
    Wrapper(Slot),
    /// Gives back the same path as another type.
    Converter(Slot),
    /// Gives back its receiver with some of the text replaced or cut off.
    Edit,
    /// Gives back the function in the first slot; the arguments from `bound` on go before the
    /// caller's.
    Partial {
        of: Slot,
        bound: usize,
    },
    /// Calls its receiver with the arguments after the first or, when `listed`, with the items of
    /// the second.
    Invoker {
        #[serde(default)]
        listed: bool,
    },
    /// Returns the receiver, or else its first argument or what that returns.
    Fallback,
    /// Returns the module that its first argument names.
    Loader,
    /// Returns a loader.
    LoaderFactory,
    /// Replaces a module; the factory's parameter loads the real one.
    Mock,
    /// Returns the attribute of its first argument that the second names.
    Attribute,
    /// Its first argument is a regular expression or a specifier, not a path.
    Pattern,
    Creator(Creator),
    Remover(Remover),
    /// Runs its argument whatever happens.
    Teardown {
        per: Period,
        /// Only for this event.
        event: Option<String>,
        /// It is skipped once a test has failed.
        #[serde(default)]
        on_success: bool,
    },
    /// A method or function that is run whatever happens, because of its name.
    TeardownMethod(Period),
    /// Runs its argument before tests, or is a method that is run so.
    Setup(Period),
    /// Runs a test, or a group of them.
    Test(Period),
    /// Declares fixtures, in which the code after `yield`, or after the call of the second
    /// parameter, always runs.
    Fixture,
    /// Runs its function arguments at once, and returns what they return.
    Runner {
        /// What their first parameter receives.
        given: Option<Slot>,
        /// They are run for each item of a collection.
        #[serde(default)]
        each: bool,
    },
    /// Hands its receiver to the runners among its arguments.
    Pipe,
    /// Puts its last argument into the receiver.
    Insert,
    /// Puts all the items of its argument into the receiver.
    Extend,
    /// Takes an item out of the receiver.
    Item,
    /// Takes every item out of the receiver.
    Clear,
    /// Turns a collection into pairs of key and item.
    Pairs(Slot),
    /// Turns its arguments into rows that hold an item of each, after `skip` places of its own.
    Zip {
        #[serde(default)]
        skip: usize,
    },
    /// Runs its arguments as a shell command or a program.
    Command,
    /// Says whether a path exists.
    Exists(Slot),
    /// Fails unless its argument is true.
    Assertion,
    /// Looks at a function, or stands in for it, and does not call it.
    Inspector,
    /// Ends the process without running destructors.
    Exit,
    /// Has a known effect, and removes nothing.
    Harmless,
}

impl Role {
    pub fn is_harmless(&self) -> bool {
        matches!(self, Self::Harmless | Self::Inspector | Self::Assertion | Self::Exists(_))
    }

    pub fn mint(&self) -> Option<&Mint> {
        if let Self::Mint(mint) = self { Some(mint) } else { None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Period {
    Test,
    Suite,
    /// When the process exits, so that nothing asynchronous can finish.
    Exit,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Mint {
    /// The API's name in a finding's identity, where that is not its last part without `Sync`.
    /// Never changes.
    pub label: Option<String>,
    pub parent: Option<Slot>,
    pub prefix: Vec<Slot>,
    pub suffix: Option<Slot>,
    pub prefix_is: PrefixIs,
    pub cleanup: Cleanup,
    /// A constant that turns the cleanup off.
    pub kept_by: Option<(Slot, bool)>,
    /// Functions that remove what it made, where the exit handler does not.
    pub swept_by: Vec<String>,
    /// An option without which the cleanup fails.
    pub needs: Option<Slot>,
    pub result: Shape,
    /// An option with which the result is `inside`.
    pub inside_with: Option<Slot>,
    /// From this module, and without `Sync`, its last argument is a callback and never its options.
    pub callback_in: Option<String>,
    /// It is a method of a `builder`.
    pub built: bool,
    /// It makes a directory, and returns its path as a string in this way.
    pub replaceable: Option<Delivery>,
    /// The self-cleaning method to call instead.
    pub scoped: Option<String>,
    /// Whether it makes a directory or a file, where the row has only one kind.
    pub directory: Option<bool>,
    /// It gives a directory mode 0700 and a file 0600, whatever the umask.
    pub private: bool,
    pub default_prefix: String,
    /// What stands between the random part and a prefix or suffix that the caller gives.
    pub separator: String,
    /// The whole name, with no random part.
    pub name: Option<Slot>,
    /// The whole name, with `XXXXXX` for six random letters or digits.
    pub template: Option<Slot>,
    pub random: Option<Random>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PrefixIs {
    #[default]
    Name,
    /// Joined onto the parent, which it replaces when it is absolute.
    Joined,
    /// A whole path, relative to the working directory.
    Path,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cleanup {
    #[default]
    Never,
    Itself,
    /// Under `using`, or left to the caller.
    Disposed,
    /// On drop, until it is defeated.
    Guard,
    /// Once the file has called this function.
    After(String),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Shape {
    /// The path, or a handle that holds it.
    #[default]
    Path,
    /// A descriptor and the path.
    Pair,
    /// A file inside the directory that was minted.
    Inside,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Delivery {
    Now,
    Promised,
}

/// The random part that an API adds to a prefix.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Random {
    /// `None` where it varies, as with a process id.
    pub length: Option<usize>,
    /// Where a caller can ask for another length.
    pub length_from: Option<Slot>,
    /// Ranges and single characters, as in `a-z0-9_`.
    pub alphabet: String,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Creator {
    #[serde(default = "Slot::first")]
    pub path: Slot,
    /// It adds an extension to the path, and returns that.
    #[serde(default)]
    pub beside: bool,
    /// It creates only when this argument asks for writing.
    pub mode: Option<Slot>,
    /// It creates only after one of these methods or types in the same chain.
    #[serde(default)]
    pub after: Vec<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Remover {
    #[serde(default = "Slot::first")]
    pub path: Slot,
    #[serde(default)]
    pub asynchronous: bool,
    /// The receiver's name must end in one of these, in any case.
    #[serde(default)]
    pub receivers: Vec<String>,
    /// What it can remove, where that is not everything.
    pub removes: Option<Removes>,
    /// An option with which it removes everything.
    pub recursive: Option<Slot>,
    /// It takes exactly this many arguments; a string's method of the same name takes more.
    pub arguments: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Removes {
    File,
    EmptyDirectory,
    Directory,
}
