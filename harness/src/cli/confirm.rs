//! `skewhunt confirm`

#[derive(Debug, clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<super::Exit> {
    anyhow::bail!("not built yet")
}
