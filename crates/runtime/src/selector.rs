//! Label selectors, from a flag or from an object, matched as the API server matches them.

use std::{collections::BTreeMap, fmt, str::FromStr};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

pub type Labels = BTreeMap<String, String>;

/// All of its requirements must hold, so the default selects everything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selector(Vec<Requirement>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Requirement {
    key: String,
    /// With no values, the key's presence is tested.
    values: Vec<String>,
    negated: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SelectorError {
    #[error("{0:?} is not one of key, !key, key=value, key!=value, key in (a,b) or key notin (a,b)")]
    Syntax(String),
    #[error("matchExpressions[{0}].operator: {1:?} is not In, NotIn, Exists or DoesNotExist")]
    Operator(usize, String),
    #[error("matchExpressions[{0}].values: In and NotIn need values; Exists and DoesNotExist take none")]
    Values(usize),
}

impl Selector {
    pub fn selects_all(&self) -> bool {
        self.0.is_empty()
    }

    pub fn matches(&self, labels: &Labels) -> bool {
        self.matches_with(|key| labels.get(key).map(String::as_str))
    }

    /// For labels kept in some other form.
    pub fn matches_with<'a>(&self, label: impl Fn(&str) -> Option<&'a str>) -> bool {
        self.0.iter().all(|Requirement { key, values, negated }| {
            let found =
                label(key).is_some_and(|value| values.is_empty() || values.iter().any(|v| v == value));
            found != *negated
        })
    }

    pub(crate) fn and(mut self, other: &Self) -> Self {
        self.0.extend(other.0.iter().cloned());
        self
    }
}

/// Selects what has all of these labels.
impl From<Labels> for Selector {
    fn from(labels: Labels) -> Self {
        Self(
            labels
                .into_iter()
                .map(|(key, value)| Requirement { key, values: vec![value], negated: false })
                .collect(),
        )
    }
}

impl TryFrom<&LabelSelector> for Selector {
    type Error = SelectorError;

    fn try_from(selector: &LabelSelector) -> Result<Self, SelectorError> {
        let labels = selector.match_labels.iter().flatten().map(|(key, value)| {
            Ok(Requirement { key: key.clone(), values: vec![value.clone()], negated: false })
        });
        let expressions = selector.match_expressions.iter().flatten().enumerate().map(|(at, expression)| {
            let (takes_values, negated) = match expression.operator.as_str() {
                "In" => (true, false),
                "NotIn" => (true, true),
                "Exists" => (false, false),
                "DoesNotExist" => (false, true),
                other => return Err(SelectorError::Operator(at, other.into())),
            };
            let values = expression.values.clone().unwrap_or_default();
            if takes_values == values.is_empty() {
                return Err(SelectorError::Values(at));
            }
            Ok(Requirement { key: expression.key.clone(), values, negated })
        });
        labels.chain(expressions).collect::<Result<_, _>>().map(Self)
    }
}

impl FromStr for Selector {
    type Err = SelectorError;

    fn from_str(text: &str) -> Result<Self, SelectorError> {
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let mut in_set = false;
        let terms = text.split(|c| {
            in_set = (in_set || c == '(') && c != ')';
            c == ',' && !in_set
        });
        let parse =
            |term: &str| Requirement::parse(term.trim()).ok_or_else(|| SelectorError::Syntax(term.into()));
        terms.map(parse).collect::<Result<_, _>>().map(Self)
    }
}

impl Requirement {
    fn parse(term: &str) -> Option<Self> {
        let (key, values, negated) = if let Some((head, set)) = term.split_once('(') {
            let (key, operator) = head.trim().split_once(char::is_whitespace)?;
            let negated = match operator.trim() {
                "in" => false,
                "notin" => true,
                _ => return None,
            };
            (key, set.strip_suffix(')')?.split(',').collect(), negated)
        } else if let Some((key, value)) = term.split_once("!=") {
            (key, vec![value], true)
        } else if let Some((key, value)) = term.split_once("==").or_else(|| term.split_once('=')) {
            (key, vec![value], false)
        } else {
            (term.strip_prefix('!').unwrap_or(term), vec![], term.starts_with('!'))
        };
        let key = key.trim().to_owned();
        let values: Vec<_> = values.into_iter().map(|value: &str| value.trim().to_owned()).collect();
        let plain = |text: &String| text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c));
        (!key.is_empty() && plain(&key) && values.iter().all(plain)).then_some(Self { key, values, negated })
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let terms = self.0.iter().map(|Requirement { key, values, negated }| match (&values[..], negated) {
            ([], false) => key.clone(),
            ([], true) => format!("!{key}"),
            ([value], false) => format!("{key}={value}"),
            ([value], true) => format!("{key}!={value}"),
            (_, false) => format!("{key} in ({})", values.join(",")),
            (_, true) => format!("{key} notin ({})", values.join(",")),
        });
        f.write_str(&terms.collect::<Vec<_>>().join(","))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_form_matches_as_kubectl_does_and_prints_back() {
        let labels = Labels::from([("tier".into(), "db".into()), ("a.io/role".into(), String::new())]);
        for (text, expected) in [
            ("", true),
            ("tier=db", true),
            ("tier == db , a.io/role", true),
            ("a.io/role=", true),
            ("tier!=db", false),
            ("zone!=a", true),
            ("tier in (web, db),!zone", true),
            ("tier notin (web,db)", false),
            ("zone notin (a)", true),
            ("zone", false),
        ] {
            let selector: Selector = text.parse().unwrap();
            assert_eq!(selector.matches(&labels), expected, "{text}");
            assert_eq!(selector.to_string().parse(), Ok(selector), "{text}");
        }
    }

    #[test]
    fn nonsense_is_refused() {
        for text in ["=a", "a=b=c", "a in b", "a in (b", "a within (b)", "a,,b", "a b"] {
            assert!(matches!(text.parse::<Selector>(), Err(SelectorError::Syntax(_))), "{text}");
        }
    }

    #[test]
    fn an_expression_without_its_values_is_an_error_not_a_wider_match() {
        let convert = |operator| {
            let selector = json!({"matchExpressions": [{"key": "a", "operator": operator}]});
            Selector::try_from(&serde_json::from_value::<LabelSelector>(selector).unwrap())
        };
        assert_eq!(convert("In"), Err(SelectorError::Values(0)));
        assert_eq!(convert("in"), Err(SelectorError::Operator(0, "in".into())));
        assert_eq!(convert("DoesNotExist"), "!a".parse());
    }
}
