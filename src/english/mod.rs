//! The closed classes of English words that paraphrasing needs to know. All take lower-case words.

use std::borrow::Cow;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashSet;

type Class = LazyLock<FxHashSet<&'static str>>;

macro_rules! class {
    ($words:literal) => {
        LazyLock::new(|| $words.split_whitespace().collect())
    };
}

// After the macro, which it uses.
mod verbs;
pub use self::verbs::{VerbForm, needs_a_verb, opening_verb};

static DETERMINERS: Class = class!("a an the some any my our");

static PREPOSITIONS: Class = class!(
    "about above across after along around as at before behind below between by during except for from in inside into
     near of off on onto out outside over past per since through till to toward towards under until via with within
     without"
);

static AUXILIARIES: Class = class!("am is are be do does can could will would may should shall has have was were did");

static QUESTION_WORDS: Class =
    class!("what what's whats which where where's when when's who who's whose why how how's what're what'll");

/// Words that carry a request without saying what is requested.
static CARRIERS: Class = class!(
    "a an the some any i i'd i'm i'll i've im me my we we'd we're us our you you'd it it's that that's there there's
     what what's whats which am is are be do does can could will would may has have going gonna
     to for of in on at from with about as and if whether
     please kindly just also now then so well ok okay hi hello hey oh um uh actually
     want wanted wanna need needed like wish interested trying try hoping wondering able possible available
     show tell give find get got list know see look looking search searching finding getting help let let's provide
     display information info details go ahead"
);

static NEGATIONS: Class = class!(
    "no not never none nothing nobody nowhere neither nor without except cannot cant dont doesnt didnt wont isnt arent wasnt havent non nope"
);

/// Carriers that may be dropped but would only pad a paraphrase, or change who is speaking.
static FILLERS: Class = class!(
    "just also now then so well ok okay hi hello hey oh um uh actually we we'd we're us our im whats wanna gonna you'd
     my go ahead and as with"
);

/// Words that are never swapped for one that the intent uses as often, since it may be their opposite.
static DECISIVE: Class = class!(
    "all every each both only other another else more less most least first last next this these those up down back
     again too yes one two three many much your his her their was were did had should must or but"
);

/// Verbs that give the slots after them a role, as in "arriving at [noon]".
static ROLE_STEMS: Class = class!(
    "arriv leav depart return land stop stopov layov connect start begin end finish pick drop origin destin reach come
     continu instead"
);

/// Verbs whose "on" or "in" is part of what they mean.
static PARTICLE_VERBS: Class = class!("turn switch power log sign check opt zoom hold");

static ASKING_WORDS: Class = class!(
    "show tell list know see display information info details find finding look looking search searching there there's
     whether available wondering check"
);

static TAKES_OBJECT: Class = class!(
    "want wanted need needed like have has got get getting give provide show display list see find finding look looking
     search searching information info details know interested me us"
);

/// Words that can stand in for each other wherever the model finds one likely. The first names the group.
const SYNONYMS: [&[&str]; 11] = [
    &["book", "reserve"],
    &["buy", "purchase"],
    &["delete", "remove", "erase"],
    &["flight", "fly"],
    &["leave", "depart"],
    &["make", "create"],
    &["movie", "film"],
    &["play", "hear", "listen"],
    &["price", "cost"],
    &["taxi", "cab"],
    &["weather", "forecast"],
];

pub fn is_filler(word: &str) -> bool {
    FILLERS.contains(word)
}

pub fn is_decisive(word: &str) -> bool {
    DECISIVE.contains(word) || is_preposition(word) || is_question_word(word) || is_negation(word)
}

pub fn gives_role(concept: &str) -> bool {
    ROLE_STEMS.contains(concept)
}

/// The stem of a word that gives a role. This is rougher than stemming, and much quicker.
pub fn role_stem(word: &str) -> Option<&'static str> {
    (4..=word.len().min(7))
        .rev()
        .chain([3])
        .filter(|length| word.len() <= length + 5)
        .find_map(|length| ROLE_STEMS.get(word.get(..length)?).copied())
}

pub fn takes_particle(concept: &str) -> bool {
    PARTICLE_VERBS.contains(concept)
}

pub fn is_asking_word(word: &str) -> bool {
    ASKING_WORDS.contains(word) || is_question_word(word)
}

pub fn takes_object(word: &str) -> bool {
    TAKES_OBJECT.contains(word)
}

pub fn links(word: &str) -> bool {
    !TAKES_OBJECT.contains(word)
        && (is_auxiliary(word) || matches!(word, "it" | "it's" | "there" | "there's" | "what's"))
}

pub fn is_modal(word: &str) -> bool {
    matches!(word, "can" | "could" | "would" | "will" | "may")
}

/// Whether `preposition` completes the word before it, as in "looking for", and so says nothing of what follows.
pub fn completes(word: &str, preposition: &str) -> bool {
    match word {
        "look" | "looking" | "search" | "searching" => preposition == "for",
        "information" | "info" | "details" => matches!(preposition, "on" | "about" | "of"),
        "know" | "me" => preposition == "about",
        "listen" | "want" | "like" | "need" => preposition == "to",
        "list" => preposition == "of",
        "interested" => preposition == "in",
        _ => false,
    }
}

/// Whether these words are a short length of time, as "ten minutes" is and "the next two hours" is not.
pub fn is_duration(words: &str) -> bool {
    let unit = words.rsplit_once(' ').map_or("", |(_, last)| last.strip_suffix('s').unwrap_or(last));
    matches!(unit, "second" | "minute" | "min" | "hour") && !words.contains("the ") && !words.ends_with(" second")
}

/// "a" or "an", going by the usual sound of the word's first letters.
pub fn indefinite_article(next: &str) -> &'static str {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| next.starts_with(prefix));
    let digits = next.split(|mark: char| !mark.is_ascii_digit()).next();
    let vowel = starts(&["a", "e", "i", "o", "u", "8", "hour", "honest"]) || matches!(digits, Some("11" | "18"));
    if vowel && !starts(&["one", "once", "uni", "use", "usu", "us ", "uk", "eu"]) && next != "us" { "an" } else { "a" }
}

/// What a word shares with its inflections and synonyms.
pub fn concept(word: &str) -> String {
    let own = stem(word);
    synonym_stems(&own).first().map_or_else(|| own.into_owned(), Clone::clone)
}

/// The stems of the synonym group that holds `own`, or none.
pub fn synonym_stems(own: &str) -> &'static [String] {
    static GROUPS: LazyLock<Vec<Vec<String>>> =
        LazyLock::new(|| SYNONYMS.iter().map(|group| group.iter().map(|word| stem(word).into()).collect()).collect());
    GROUPS.iter().find(|group| group.iter().any(|stem| stem == own)).map_or(&[], Vec::as_slice)
}

pub fn is_determiner(word: &str) -> bool {
    DETERMINERS.contains(word)
}

pub fn is_preposition(word: &str) -> bool {
    PREPOSITIONS.contains(word)
}

pub fn is_auxiliary(word: &str) -> bool {
    AUXILIARIES.contains(word)
}

pub fn is_question_word(word: &str) -> bool {
    QUESTION_WORDS.contains(word)
}

pub fn is_negation(word: &str) -> bool {
    word.ends_with("n't") || NEGATIONS.contains(word)
}

pub fn is_punctuation(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|mark| matches!(mark, ',' | '.' | '?' | '!' | ';' | ':' | '…'))
}

/// Whether adding or dropping the word can change what is asked for.
pub fn is_content(word: &str) -> bool {
    !CARRIERS.contains(word) && !is_punctuation(word)
}

pub fn stem(word: &str) -> Cow<'_, str> {
    Stemmer::create(Algorithm::English).stem(word)
}

/// The contraction that a tokeniser split into `host` and `clitic`, with or without its apostrophe.
pub fn contraction(host: &str, clitic: &str) -> Option<String> {
    if matches!(clitic, "'s" | "'d" | "'m" | "'ll" | "'re" | "'ve" | "n't" | "'t") {
        return Some(format!("{host}{clitic}"));
    }
    let belongs = match clitic {
        "s" => matches!(host, "what" | "it" | "that" | "there" | "where" | "when" | "who" | "how" | "let" | "here"),
        "d" | "ll" | "ve" => matches!(host, "i" | "we" | "you" | "they"),
        "re" => matches!(host, "we" | "you" | "they" | "what"),
        "m" => host == "i",
        "t" => host == "can" || host == "won" || host.strip_suffix('n').is_some_and(is_auxiliary),
        _ => false,
    };
    belongs.then(|| format!("{host}'{clitic}"))
}

pub fn carriers() -> impl Iterator<Item = &'static str> {
    CARRIERS.iter().copied()
}

/// How many times one utterance can use a word without sounding like a stutter.
pub fn repeats(word: &str) -> usize {
    match word {
        "the" | "to" | "," => 3,
        "a" | "i" | "for" | "in" | "on" | "of" | "is" => 2,
        _ => 1,
    }
}

/// Whether the word can follow all that an utterance has to say, as in "… for me please" or "… will be like".
pub fn can_close(word: &str) -> bool {
    matches!(
        word,
        "please"
            | "for"
            | "me"
            | "is"
            | "are"
            | "be"
            | "will"
            | "going"
            | "to"
            | "like"
            | "look"
            | "there"
            | "available"
    )
}

/// Whether an utterance that ends in this word is cut short.
pub fn needs_more(word: &str) -> bool {
    is_determiner(word) || is_preposition(word) || matches!(word, "and" | "if" | "whether" | "i'd" | "i'm" | "i")
}
